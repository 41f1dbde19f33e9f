"""The compiled backtracker. `search` is the recursion; `pruning`, `ordering` and `backjumping` are its parts."""
