"""One module a command, with `configure` and `execute`. Its docstring's first sentence is its summary."""
