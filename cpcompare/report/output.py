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


@any_number_of_digits()
def render(findings: Findings, format: str) -> str:
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](findings)


def _all_tables(findings: Findings, form: Callable[[Table], str]) -> str:
    return "\n\n".join(map(form, tables(findings)))


def save(findings: Findings, path: Path) -> None:
    check_destination(path)
    write_text(path, render(findings, EXTENSIONS[path.suffix.lower()]) + "\n")


def check_destination(path: Path, extensions: Collection[str] = EXTENSIONS) -> None:
    """Called before a long job too, so that a slip in the file's name does not waste it."""
    if path.suffix.lower() not in extensions:
        raise InputError(f"cannot tell what to write to {path}: its name must end in {', '.join(extensions)}")
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no writable folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}")


def write_text(path: Path, text: str) -> None:
    """All or nothing: a full disk leaves an earlier file as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
