"""Charts. Each is first plain data, chosen from the findings, and only `drawing` knows the plotting library."""
