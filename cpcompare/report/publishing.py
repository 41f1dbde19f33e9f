"""Writes a document as one HTML file, as Markdown with its figures beside it, or as figures alone."""

import re
from pathlib import Path
from urllib.parse import quote

from cpcompare.errors import InputError, unknown
from cpcompare.report.charts.drawing import image, inline_svg
from cpcompare.report.document.parts import Document
from cpcompare.report.output import FIGURE_FORMATS, check_folder, write_bytes, write_text
from cpcompare.report.templating import fill


def publish(document: Document, path: Path) -> None:
    format = path.suffix.lower()[1:]
    if format == "html":
        write_text(path, fill("report.html.j2", report=document, inline_svg=inline_svg) + "\n")
    elif format == "md":
        folder = path.with_name(f"{path.stem}-figures")
        save_figures(document, folder, "svg")
        write_text(path, _markdown(document, folder.name) + "\n")
    elif document.charts:
        write_bytes(path, image(document.charts, format))
    else:
        raise InputError(f"cannot write {path}: the results support no chart")


def save_figures(document: Document, folder: Path, format: str) -> list[Path]:
    """Pictures are SVG whatever the format of the charts."""
    if format not in FIGURE_FORMATS:
        raise unknown("format", format, FIGURE_FORMATS)
    files = {folder / f"{chart.name}.{format}": image([chart], format) for chart in document.charts}
    files |= {folder / f"{picture.name}.svg": picture.svg.encode() for picture in document.pictures}
    if files:
        check_folder(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}") from None
    for path, content in files.items():
        write_bytes(path, content)
    return list(files)


def _markdown(document: Document, figure_folder: str) -> str:
    backticks = max(map(len, re.findall("`+", "".join(document.commands))), default=0)
    return fill(
        "report.md.j2",
        report=document,
        link=lambda figure: quote(f"{figure_folder}/{figure.name}.svg"),
        fence="`" * max(3, backticks + 1),
    )
