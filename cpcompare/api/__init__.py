"""Everything that the commands do, as one call each."""
