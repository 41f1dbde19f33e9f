"""One kind of constraint a file: how it is laid out, and how it filters domains."""
