"""State-space trees as text, SVG, DOT and HTML. Each form draws one or more side by side, by their names."""
