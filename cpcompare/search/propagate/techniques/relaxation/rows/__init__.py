"""From the constraints to rows over columns."""
