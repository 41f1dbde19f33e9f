"""A document as one HTML page, in which each mark of a chart leads to its rows in the table of runs."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from markupsafe import Markup

from cpcompare.report.charts.chart import Chart, Subject
from cpcompare.report.charts.drawing import inline
from cpcompare.report.document.parts import Document, SortableTable
from cpcompare.report.numbers import a_few
from cpcompare.report.templating import breakable, fill

PLACES = 10_000  # across a chart, and down it
MOST_KINDS = 3
PAGE_ROWS = 100
DOT, NO_DOT = Markup('<i class="pen" style="background:{}"></i>'), Markup()


def as_page(document: Document) -> str:
    labels = dict.fromkeys(row.instance for row in document.runs.rows)
    numbers = {label: number for number, label in enumerate(labels)}
    subjects: dict[Subject, int] = {}

    def drawn(chart: Chart) -> tuple[str, dict[str, Any]]:
        """Its SVG, and what marks.js needs. Each subject is written once for the whole page."""
        svg, places = inline(chart)
        usual = chart.subject or Subject(chart.title, ())
        marks = [
            [
                round(across * PLACES),
                round(down * PLACES),
                subjects.setdefault(mark.subject or usual, len(subjects)),
                turn,
                _short(mark.x),
                _short(mark.y or 0),
                *[1] * (mark.kind == "at least"),
            ]
            for turn, own in enumerate(places)
            for mark, across, down in own
        ]
        names = [] if chart.form == "scatter" else [series.name for series in chart.series]
        axes = [[axis.label, axis.unit] for axis in (chart.x, chart.y) if not axis.names]
        return svg, {"series": names, "axes": axes, "edge": chart.edge and _short(chart.edge), "marks": marks}

    def listed_subjects() -> list[list[Any]]:
        return [[name, *map(numbers.__getitem__, instances)] for name, instances in subjects]

    def pen(name: str) -> Markup:
        return dots.get(name, NO_DOT)

    dots = {name: DOT.format(each.colour) for name, each in document.pens.items()}
    helpers = {"drawn": drawn, "subjects": listed_subjects, "kinds": _kinds, "pen": pen}
    rows = "\n".join(_rows(document.runs, numbers, pen))
    return fill("report.html.j2", report=document, rows=rows, page_rows=PAGE_ROWS, **helpers)


def _rows(runs: SortableTable, numbers: dict[str, int], pen: Callable[[str], Markup]) -> Iterator[str]:
    """A template would take several times as long over this many cells."""
    for place, row in enumerate(runs.rows):
        cells = []
        for column, (text, rank) in enumerate(zip(row.cells, row.ranks, strict=True)):
            start = "<td" if rank is None else f"<td data-rank={rank}"
            if column < runs.text_columns:
                cells.append(f"{start} class=text>{pen(text) if column else ''}{breakable(text)}</td>")
            else:
                cells.append(f"{start}>{escape(text, quote=False)}</td>")
        tone = f' class="{row.tone}"' * (row.tone != "plain")
        words = row.words and f' data-words="{escape(row.words)}"'
        hidden = " hidden" * (place >= PAGE_ROWS)
        yield f"<tr data-of={numbers[row.instance]}{tone}{words}{hidden}>{''.join(cells)}</tr>"


def _short(figure: float) -> float:
    return figure if figure % 1 == 0 else float(f"{figure:.6g}")


def _kinds(charts: list[Chart]) -> str:
    titles = ("scatter plots" if each.form == "scatter" else each.title.partition(":")[0].lower() for each in charts)
    return a_few(list(dict.fromkeys(titles)), MOST_KINDS)
