"""Draws charts with Matplotlib, at about the width of a paper's column, which also suits a phone."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import ScaledTranslation

from cpcompare.errors import InputError
from cpcompare.report.charts.chart import Chart, Mark, Series
from cpcompare.report.charts.fonts import OWN, fallbacks
from cpcompare.report.charts.scales import scale
from cpcompare.report.escaping import one_line

WIDTH, PLOT_HEIGHT, SQUARE_HEIGHT, LINE_HEIGHT = 4.4, 2.9, 3.9, 0.18  # inches
MOST_SHAPES = 30  # on one line
GREY = "#59636e"
STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a name may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "savefig.dpi": 300,
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,  # publishers refuse Type 3
}
UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}


def figure(charts: list[Chart]) -> Figure:
    """One chart, or a sheet of them in two columns."""
    with _styled(charts):
        columns = min(2, len(charts))
        heights = [max(map(_height, charts[start : start + columns])) for start in range(0, len(charts), columns)]
        sheet = Figure(figsize=(WIDTH * columns, sum(heights)), layout="constrained")
        cells = sheet.subfigures(len(heights), columns, squeeze=False, height_ratios=heights)
        for chart, cell in zip(charts, cells.flat, strict=False):
            _draw(chart, cell)
        return sheet


def image(charts: list[Chart], format: str) -> bytes:
    """The same charts give the same bytes."""
    if format != "svg" and (missing := fallbacks(_letters(charts))[1]):
        raise InputError(f"no installed font has {min(missing)!r}, which a chart needs: install one, or write SVG")
    return _saved(figure(charts), charts, format)


class Inline(NamedTuple):
    """A chart for a page. Its SVG has no prologue, and none of the ids that would repeat from chart to chart."""

    svg: str
    places: list[list[tuple[Mark, float, float]]]  # by series, in shares of the width and height from the top left


def inline(chart: Chart) -> Inline:
    sheet = _laid_out(chart)
    svg = _saved(sheet, [chart], "svg").decode()
    to_shares, places = sheet.axes[0].transData + sheet.transFigure.inverted(), []
    for turn, series in enumerate(chart.series):
        marks = [mark for mark in series.marks + series.bounds if mark.y is not None and mark.kind != "bare"]
        shares = to_shares.transform(np.array([mark[:2] for mark in marks], float).reshape(-1, 2)).tolist()
        shift = _shift(chart, turn) / WIDTH
        places.append(
            [(mark, x + shift * (mark.kind == "at least"), 1 - y) for mark, (x, y) in zip(marks, shares, strict=True)]
        )
    return Inline(re.sub(r'<g id="\w[\w.]*"', "<g", svg[svg.index("<svg") :]), places)


def _laid_out(chart: Chart) -> Figure:
    """Otherwise Matplotlib draws it twice, the first time only for its layout."""
    sheet = figure([chart])
    with _styled([chart]):
        FigureCanvasSVG(sheet)
        sheet.set_dpi(FigureCanvasSVG.fixed_dpi)
        ConstrainedLayoutEngine().execute(sheet)
        sheet.set_layout_engine(None)
    return sheet


def _saved(sheet: Figure, charts: list[Chart], format: str) -> bytes:
    file = io.BytesIO()
    with _styled(charts):
        sheet.savefig(file, format=format, metadata=UNDATED[format])
    return file.getvalue()


@contextmanager
def _styled(charts: list[Chart]) -> Iterator[None]:
    others, _ = fallbacks(_letters(charts))
    style = STYLE | {"font.family": [OWN, *others, "sans-serif"], "font.sans-serif": [OWN, "Verdana"]}
    if others:
        style["pdf.fonttype"] = 3  # Type 42 cannot hold the OpenType outlines of most CJK fonts
    with matplotlib.style.context(["default", style, {"svg.hashsalt": charts[0].name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # SVG needs no font
        yield


def _letters(charts: list[Chart]) -> frozenset[str]:
    texts = [
        [chart.title, chart.x.label, chart.y.label, *chart.y.names, *(each.name for each in chart.series)]
        for chart in charts
    ]
    return frozenset(one_line("".join(text for listed in texts for text in listed)))


def _draw(chart: Chart, cell: SubFigure) -> None:
    axes = cell.subplots()
    cell.suptitle(_wrapped(chart.title, 48), x=0.01, ha="left", fontsize=9.5, fontweight="bold")
    for turn, series in enumerate(chart.series):
        _plot(axes, chart, series, turn)
    across, up = (
        [mark.x for each in chart.series for mark in each.marks + each.bounds],
        [mark.y or 0 for mark in chart.marks],
    )
    if chart.form == "scatter":
        across = up = [*across, *up]
    (across if chart.form == "rows" else up).extend(end for mark in chart.marks for end in mark.spread or ())
    scale(axes, "x", replace(chart.x, label=_wrapped(chart.x.label, 56)), across)
    scale(axes, "y", replace(chart.y, label=_wrapped(chart.y.label, 36), names=_row_names(chart)), up)
    if chart.form == "scatter":
        _frame(axes, chart.edge)
    if chart.peak:
        _point_out(axes, *chart.peak)
    if chart.satisfiable:
        _shade(axes, chart.satisfiable)
    if names := _legend_names(chart):
        keys = [Line2D([], [], **_stroke(chart, series)) for series in chart.series]
        cell.legend(keys, names, loc="outside lower center", ncols=_legend_columns(names), columnspacing=1.2)


def _plot(axes: Axes, chart: Chart, series: Series, turn: int) -> None:
    stroke, marks = _stroke(chart, series), series.marks
    if hiding := min(2, sum(_coincide(series, later) for later in chart.series[turn + 1 :] if chart.form == "lines")):
        stroke |= {"markersize": 4.5 + 2.5 * hiding, "linewidth": 1.4 + 1.8 * hiding}  # to show from behind them
    line: dict[str, Any] = stroke | {"marker": "", "drawstyle": "steps-post" if chart.form == "steps" else "default"}
    if chart.form in ("lines", "steps"):
        heights = [math.nan if mark.y is None or mark.kind == "at least" else mark.y for mark in marks]
        axes.plot([mark.x for mark in marks], heights, **line)
    if series.bounds:
        dotted: dict[str, Any] = line | {"linestyle": ":"}
        axes.plot(*zip(*(mark[:2] for mark in series.bounds), strict=True), **dotted)
    if spread := [(mark, mark.spread) for mark in marks if mark.spread and mark.y is not None]:
        places = [mark.y if chart.form == "rows" else mark.x for mark, _ in spread]
        whiskers: Any = axes.hlines if chart.form == "rows" else axes.vlines
        whiskers(places, *zip(*(ends for _, ends in spread), strict=True), color=series.pen.colour, alpha=0.5)
    aside = axes.transData + ScaledTranslation(_shift(chart, turn), 0, axes.figure.dpi_scale_trans)
    looks: dict[str, dict[str, Any]] = {
        "faint": {"alpha": 0.25, "markersize": 3.5, "markeredgewidth": 0},
        "plain": {"zorder": 3},
        "unverified": {"markerfacecolor": "white", "zorder": 3},
        "at least": {"marker": _arrow(chart), "markersize": 12, "markerfacecolor": "none", "transform": aside},
    }
    for kind, look in looks.items():
        if chosen := [mark for mark in marks if mark.kind == kind and mark.y is not None]:
            thinned = _thinned(chosen) if kind != "at least" and chart.form in ("lines", "steps") else chosen
            axes.plot(*zip(*(mark[:2] for mark in thinned), strict=True), **stroke | look)[0].set_linestyle("")


def _shift(chart: Chart, turn: int) -> float:
    """In inches, for the arrows of a series: time-outs would all share one place."""
    return 0 if chart.form == "rows" else 0.06 * (turn - (len(chart.series) - 1) / 2)


def _coincide(series: Series, other: Series) -> bool:
    theirs = {mark.x: mark.y for mark in other.marks if mark.y is not None and mark.kind != "at least"}
    close = sum(math.isclose(y, theirs[x], rel_tol=0.05) for x, y, *_ in series.marks if y is not None and x in theirs)
    return 0.75 * len(series.marks) <= close <= MOST_SHAPES


def _arrow(chart: Chart) -> Path:
    corners = [(0, -1), (0, 1), (-0.5, 0.3), (0, 1), (0.5, 0.3)]
    strokes = [Path.MOVETO, Path.LINETO, Path.MOVETO, Path.LINETO, Path.LINETO]
    return Path([corner[::-1] for corner in corners] if chart.form == "rows" else corners, strokes)


def _thinned(marks: list[Mark]) -> list[Mark]:
    return marks if len(marks) <= MOST_SHAPES else marks[:: math.ceil(3 * len(marks) / MOST_SHAPES)]


def _stroke(chart: Chart, series: Series) -> dict[str, Any]:
    stroke: dict[str, Any] = {"color": series.pen.colour, "marker": series.pen.shape, "markersize": 4.5}
    if chart.form == "scatter":
        return stroke | {"linestyle": "", "alpha": 0.7}
    if chart.form in ("dots", "rows"):
        return stroke | {"linestyle": "", "markersize": 7}
    return stroke | {"linestyle": "--" if series.is_dashed else "-"}


def _frame(axes: Axes, edge: float | None) -> None:
    """The diagonal of a scatter plot, and the edges on which its unsolved instances lie."""
    guide: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "zorder": 1}
    axes.set_box_aspect(1)
    axes.set_ylim(axes.get_xlim())
    axes.plot([0, 1], [0, 1], transform=axes.transAxes, **guide)
    if edge:
        axes.axhline(edge, linestyle="--", **guide)
        axes.axvline(edge, linestyle="--", **guide)
        above = axes.get_yaxis_transform()
        axes.annotate("unsolved", (0.02, edge), (0, -9), above, "offset points", color=GREY, fontsize=8)


def _point_out(axes: Axes, mark: Mark, words: str) -> None:
    axes.axvline(mark.x, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    axes.annotate(words, (mark.x, 1), (0, 3), axes.get_xaxis_transform(), "offset points", ha="center", fontsize=8)


def _shade(axes: Axes, shares: list[tuple[float, float]]) -> None:
    behind = axes.twinx()
    values, heights = zip(*shares, strict=True)
    behind.fill_between(values, heights, color=GREY, alpha=0.16, linewidth=0)
    behind.set(ylim=(0, 1.04), ylabel="satisfiable (shaded)")
    behind.yaxis.set_major_formatter(PercentFormatter(1))
    behind.grid(False)
    behind.spines.right.set_visible(True)


def _height(chart: Chart) -> float:
    if rows := _row_names(chart):
        return 1 + len(rows) * (0.08 + 0.13 * max(name.count("\n") + 1 for name in rows))
    if chart.form == "scatter":
        return SQUARE_HEIGHT
    names = _legend_names(chart)
    lines = sum(name.count("\n") + 1 for name in names)
    return PLOT_HEIGHT + LINE_HEIGHT * math.ceil(lines / _legend_columns(names))


def _row_names(chart: Chart) -> list[str]:
    return [_wrapped(name, 34) for name in chart.y.names]


def _legend_names(chart: Chart) -> list[str]:
    return [] if chart.form in ("rows", "scatter") else [_wrapped(series.name, 60) for series in chart.series]


def _legend_columns(names: list[str]) -> int:
    longest = max(map(len, names), default=0)
    return 3 if longest <= 12 and len(names) != 4 else 2 if longest <= 24 else 1


def _wrapped(text: str, width: int) -> str:
    """A solver's options break after a comma or a colon."""
    pieces = re.sub(r"[,:](?=\S)", "\\g<0>\t", one_line(text))
    lines = textwrap.wrap(
        pieces, width, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False, max_lines=3
    )
    return "\n".join(lines).replace("\t", "")
