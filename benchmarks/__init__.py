"""Speed checks. Each figure is a ratio to a peer in the same run, or a time against a stated budget."""
