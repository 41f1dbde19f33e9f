"""The pruning study: where a search is saved, by what, and how much is left to save."""
