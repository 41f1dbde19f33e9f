"""A user's own variable order, value order or pruning test, inside the compiled search."""
