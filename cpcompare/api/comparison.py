"""A finished comparison, which displays and saves itself."""

from os import PathLike
from pathlib import Path

from cpcompare.harness.results import Findings
from cpcompare.report import output
from cpcompare.report.comparison_table import comparison_table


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

    def _repr_html_(self) -> str:
        return comparison_table(self).html()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a comparison. `finished` holds the runs that had ended."""

    def __init__(self, finished: Comparison) -> None:
        super().__init__()
        self.finished = finished
