"""A finished comparison, which displays and saves itself."""

from os import PathLike
from pathlib import Path

from cpcompare.harness.findings import Findings
from cpcompare.harness.interpreter import any_number_of_digits
from cpcompare.report import output
from cpcompare.report.tables import tables


class Comparison(Findings):
    """`instances` holds a verdict and a result for each solver. Printing it shows the table."""

    def render(self, format: str = "table") -> str:
        """As `table`, `json`, `csv`, `markdown` or `latex`."""
        return output.render(self, format)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it in the format that the file's extension names."""
        output.save(self, Path(path))

    def __repr__(self) -> str:
        return self.render()

    @any_number_of_digits()
    def _repr_html_(self) -> str:
        return "\n".join(table.html() for table in tables(self))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a comparison. `finished` holds the runs that had ended."""

    def __init__(self, finished: Comparison) -> None:
        super().__init__()
        self.finished = finished
