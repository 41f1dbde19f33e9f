"""Tables and other views of what the harness found."""
