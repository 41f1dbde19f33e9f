"""The formats in which a comparison is printed and saved."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

from cpcompare.analysis.findings import Findings
from cpcompare.errors import InputError, unknown
from cpcompare.interpreter import any_number_of_digits, lasting_records, no_garbage_collection, rare_garbage_collection
from cpcompare.pruning.ladder import Ladder
from cpcompare.report.charts.chart import Chart
from cpcompare.report.destinations import check_file, write_bytes
from cpcompare.report.document.parts import Document
from cpcompare.report.pruning.tables import study_tables
from cpcompare.report.table import TextTable
from cpcompare.report.tables import MOST_ROWS, tables
from cpcompare.report.tidy import as_csv

TABLE_FORMS = {"table": TextTable.text, "markdown": TextTable.markdown, "latex": TextTable.latex}
FORMATS = ("table", "json", "csv", "markdown", "latex")
EXTENSIONS = {".txt": "table", ".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex"}
FIGURE_FORMATS = ("svg", "png", "pdf")
REPORT_EXTENSIONS = (".html", ".md", *(f".{format}" for format in FIGURE_FORMATS))
ALL_EXTENSIONS = dict.fromkeys([*REPORT_EXTENSIONS, *EXTENSIONS])


@no_garbage_collection()
@any_number_of_digits()
def render(findings: Findings, format: str) -> str:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "latex":
        from cpcompare.report.latex import as_latex

        return as_latex(_tables(findings))
    if format in TABLE_FORMS:
        return "\n\n".join(map(TABLE_FORMS[format], _tables(findings, is_brief=format == "table")))
    return as_csv(findings) if format == "csv" else as_json(findings.to_dict(), len(findings.results) > MOST_ROWS)


def as_json(plain: object, is_large: bool = False) -> str:
    return json.dumps(plain, indent=None if is_large else 2, ensure_ascii=False, default=str)  # indenting is slow


@any_number_of_digits()
def as_html(findings: Findings) -> str:
    return "\n".join(table.html() for table in _tables(findings))


@rare_garbage_collection()
@any_number_of_digits()
def save(findings: Findings, path: Path, title: str | None) -> None:
    check_destination(path)
    if path.suffix.lower() in REPORT_EXTENSIONS:
        from cpcompare.report.publishing import publish

        document = _document(findings)
        publish(replace(document, title=title or document.title), path)
    else:
        write_text(path, render(findings, EXTENSIONS[path.suffix.lower()]) + "\n")


@rare_garbage_collection()
@any_number_of_digits()
def save_figures(findings: Findings, folder: Path, format: str) -> list[Path]:
    from cpcompare.report import publishing

    return publishing.save_figures(_document(findings), folder, format)


@any_number_of_digits()
def charts(findings: Findings) -> dict[str, Chart]:
    return {chart.name: chart for chart in _document(findings).charts}


def _tables(findings: Findings, is_brief: bool = False) -> list[TextTable]:
    ladders = [instance for instance in findings.instances if isinstance(instance, Ladder)]
    return (
        study_tables(findings, ladders, is_brief)
        if 0 < len(ladders) == len(findings.instances)
        else tables(findings, is_brief)
    )


@lasting_records()
def _document(findings: Findings) -> Document:
    from cpcompare.report.document.comparison import comparison_document

    return comparison_document(findings)


def check_destination(path: Path, extensions: Collection[str] = ALL_EXTENSIONS) -> None:
    """Called before a long job too, so that a slip in the file's name does not waste it."""
    if path.suffix.lower() not in extensions:
        raise InputError(f"cannot tell what to write to {path}: its name must end in {', '.join(extensions)}")
    check_file(path)


def figure_folder(report: Path) -> Path:
    """Where a report in Markdown keeps its figures."""
    return report.with_name(f"{report.stem}-figures")


def save_rendered(render: Callable[[str], str], path: Path, extensions: Mapping[str, str] = EXTENSIONS) -> None:
    """In the format that the file's extension names."""
    check_destination(path, extensions)
    write_text(path, render(extensions[path.suffix.lower()]) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))
