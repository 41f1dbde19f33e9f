"""A table of text, and its forms for a terminal, Markdown, LaTeX and a notebook. Every cell stays text in each."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"}  # [ and * would join a preceding \\
)


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # these come first and align left; the rest hold figures
    notes: list[str] = field(default_factory=list)

    def without_empty(self, *optional: str) -> "Table":
        """Without those of these columns of figures that have no cell."""
        kept = [
            column
            for column, header in enumerate(self.headers)
            if header not in optional or any(row[column] for row in self.rows)
        ]
        headers, *rows = ([row[column] for column in kept] for row in [self.headers, *self.rows])
        return replace(self, headers=headers, rows=rows)

    def text(self) -> str:
        return _paragraphs(self._laid_out("simple", _one_line), "\n".join(map(_one_line, self.notes)))

    def markdown(self) -> str:
        return _paragraphs(self._laid_out("pipe", _markdown), *map(_markdown, self.notes))

    def latex(self) -> str:
        """A booktabs tabular, with the notes as paragraphs below it."""
        if not self.rows:
            return _paragraphs(*map(_latex, self.notes))
        begin, _, headers, _, *rows, _, end = self._laid_out("latex_raw", _latex).splitlines()
        tabular = "\n".join([begin, r"\toprule", headers, r"\midrule", *rows, r"\bottomrule", end])
        return _paragraphs(tabular, *map(_latex, self.notes))

    def html(self) -> str:
        notes = (f"<p>{html.escape(note)}</p>" for note in self.notes)
        return _paragraphs(self._laid_out("html", _one_line), *notes)

    def _laid_out(self, style: str, escape: Callable[[str], str]) -> str:
        from tabulate import tabulate

        if not self.rows:
            return ""
        alignment = ["left" if column < self.text_columns else "right" for column in range(len(self.headers))]
        rows = [list(map(escape, row)) for row in self.rows]
        return str(tabulate(rows, list(map(escape, self.headers)), style, colalign=alignment, disable_numparse=True))


def _paragraphs(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )", r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return _one_line(text).translate(LATEX)
