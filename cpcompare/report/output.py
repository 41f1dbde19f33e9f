"""The formats in which findings are printed and saved."""

import json
import os
from collections.abc import Callable, Collection
from pathlib import Path

from cpcompare.errors import InputError, unknown
from cpcompare.harness.findings import Findings
from cpcompare.harness.interpreter import any_number_of_digits, no_garbage_collection
from cpcompare.report.table import Table
from cpcompare.report.tables import MOST_ROWS, tables
from cpcompare.report.tidy import as_csv


@no_garbage_collection()
def _as_json(findings: Findings) -> str:
    indent = 2 if len(findings.results) <= MOST_ROWS else None  # indenting is several times slower
    return json.dumps(findings.to_dict(), indent=indent, ensure_ascii=False, default=str)


FORMATS: dict[str, Callable[[Findings], str]] = {
    "table": lambda findings: _all_tables(findings, Table.text),
    "json": _as_json,
    "csv": as_csv,
    "markdown": lambda findings: _all_tables(findings, Table.markdown),
    "latex": lambda findings: _all_tables(findings, Table.latex),
}
EXTENSIONS = {".txt": "table", ".json": "json", ".csv": "csv", ".md": "markdown", ".tex": "latex"}
FIGURE_FORMATS = ("svg", "png", "pdf")
REPORT_EXTENSIONS = (".html", ".md", *(f".{format}" for format in FIGURE_FORMATS))
ALL_EXTENSIONS = dict.fromkeys([*REPORT_EXTENSIONS, *EXTENSIONS])


@any_number_of_digits()
def render(findings: Findings, format: str) -> str:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](findings)


def _all_tables(findings: Findings, form: Callable[[Table], str]) -> str:
    return "\n\n".join(map(form, tables(findings)))


def check_destination(path: Path, extensions: Collection[str] = ALL_EXTENSIONS) -> None:
    """Called before a long job too, so that a slip in the file's name does not waste it."""
    if path.suffix.lower() not in extensions:
        raise InputError(f"cannot tell what to write to {path}: its name must end in {', '.join(extensions)}")
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no writable folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}")


def check_folder(folder: Path) -> None:
    """It is there or can be made."""
    nearest = next(each for each in [folder.absolute(), *folder.absolute().parents] if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write figures into {folder}: {nearest} is not a writable folder")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    """All or nothing: a full disk leaves an earlier file as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
