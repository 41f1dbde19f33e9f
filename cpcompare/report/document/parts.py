"""The parts of a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from cpcompare.report.charts.chart import Chart, Pen
from cpcompare.report.escaping import unique_name
from cpcompare.report.table import TextTable

Tone = Literal["good", "plain", "warning", "bad"]
PARTIAL_MARK = "(Partial study) "


class Answer(NamedTuple):
    question: str
    headline: str
    detail: str = ""
    tone: Tone = "plain"
    ranking: Sequence[tuple[str, str]] = ()  # contestants with their figures


class Alert(NamedTuple):
    headline: str
    items: list[str]
    tone: Tone


class Picture(NamedTuple):
    """A drawing that is SVG already."""

    name: str
    caption: str
    svg: str


class Row(NamedTuple):
    cells: Sequence[str]
    ranks: Sequence[int | None]  # its place when each column is sorted; None comes last in either direction
    tone: Tone
    instance: str  # its label
    words: str = ""  # by which the filter finds it, besides those of its cells


class SortableTable(NamedTuple):
    """A table that a reader can sort and filter."""

    headers: list[str]
    rows: list[Row]
    text_columns: int
    notes: list[str]
    words: str = ""  # by which the filter finds every row


@dataclass
class Section:
    title: str
    introduction: str = ""
    charts: list[Chart] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    is_in_results: bool = False  # its tables are also among the results, which a report on paper lists anyway
    shown: int = 4  # a page folds its other charts away


@dataclass(kw_only=True)
class Document:
    title: str
    scope: str
    answers: list[Answer]
    alerts: list[Alert]
    sections: list[Section]
    runs: SortableTable
    results: list[TextTable]  # what stands for `runs` on paper
    solvers: dict[str, str]  # how each was run
    definitions: dict[str, str]
    setting: dict[str, str]
    commands: list[str]
    pens: dict[str, Pen]
    partial: bool = False
    introduction: Sequence[str] = ()  # its paragraphs
    sources: Sequence[str] = ()

    def __post_init__(self) -> None:
        """Drop what is empty, and give each figure a name of its own that is safe for a file."""
        taken: set[str] = set()
        mark = PARTIAL_MARK * self.partial  # in the figure itself, which may be seen without the report
        for section in self.sections:
            section.charts = [
                replace(each, name=unique_name(each.name, taken), title=mark + each.title)
                for each in section.charts
                if each.marks
            ]
            section.pictures = [each._replace(name=unique_name(each.name, taken)) for each in section.pictures]
            section.tables = [each for each in section.tables if each.rows]
        self.sections = [each for each in self.sections if each.charts or each.tables or each.pictures]

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in section.charts]

    @property
    def pictures(self) -> list[Picture]:
        return [picture for section in self.sections for picture in section.pictures]
