"""Tables and drawings of the pruning study."""
