"""The Solver interface, the registry, and one adapter a file."""
