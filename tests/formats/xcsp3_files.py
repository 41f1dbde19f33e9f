"""Small XCSP3 files for the tests."""

FOUR = '<array id="x" size="[4]"> -1..3 </array>'


def instance(constraints, variables=FOUR):
    return (
        '<instance format="XCSP3" type="CSP">\n'
        f"<variables>\n{variables}\n</variables>\n"
        f"<constraints>\n{constraints}\n</constraints>\n"
        "</instance>\n"
    )


def element(tag, attributes="", **parts):
    """A part whose name ends in an underscore or a digit is written without it."""
    inside = "".join(f"<{name.rstrip('_123')}> {text} </{name.rstrip('_123')}>" for name, text in parts.items())
    return f"<{tag} {attributes}>{inside}</{tag}>"
