"""A report's content, chosen once from the findings. The templates lay it out as HTML or Markdown."""
