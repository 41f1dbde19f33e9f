"""The one way in which a command's result, whole or partial, is saved and printed."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from cpcompare.cli.arguments import Outcome
from cpcompare.cli.streams import Exit, ReaderLeft, say, show
from cpcompare.errors import InputError
from cpcompare.report.destinations import Occupied, check_together, refusing_to_read, sparing
from cpcompare.report.output import EXTENSIONS, FIGURE_FORMATS, check_destination, figure_folder
from cpcompare.signals import uninterrupted
from cpcompare.study.study_file import is_study_file, read_study
from cpcompare.user_code.loading import explain


def carry_out(execute: Callable[[Namespace], Outcome], options: Namespace) -> Exit:
    _check_destinations(options)
    try:
        with refusing_to_read(options.outputs):
            result, status = execute(options)
    except (KeyboardInterrupt, InputError) as stop:
        if (finished := getattr(stop, "finished", None)) and not finished.is_empty:
            _Delivery(finished, options).make()
        raise
    return status if result is None or _Delivery(result, options).make() else Exit.BAD_INPUT


def _check_destinations(options: Namespace) -> None:
    for path in options.outputs:
        check_destination(path, options.extensions)
    folders = [options.figures] if options.figures else []
    if "title" in options:  # its Markdown is a report
        folders += [figure_folder(path) for path in options.outputs if path.suffix.lower() == ".md"]
    check_together(options.outputs, folders, _store(options))


def _store(options: Namespace) -> Path | None:
    if "db" not in options:
        return None
    if options.db is None and len(options.models) == 1 and is_study_file(options.models[0]):
        return read_study(Path(options.models[0])).db
    return Path(options.db) if options.db else None


class _Delivery:
    def __init__(self, result: Any, options: Namespace) -> None:
        self._result, self._options = result, options
        self._saved: list[Path] = []
        self._is_whole = True
        self._itself = self  # a cycle, so that the command ends without freeing a large result record by record

    def make(self) -> bool:
        """Whether every part arrived. The files go first, since printing can wait for ever on its reader."""
        try:
            with uninterrupted(), sparing(self._saved):
                self._save_all()
        finally:
            with self._attempt("print the results"), suppress(ReaderLeft):
                show(self._result.render(self._options.format), self._options.format)
        return self._is_whole

    def _save_all(self) -> None:
        for path in sorted(self._options.outputs, key=_slowness):
            with self._attempt(f"write {path}"):
                self._save(path)
        if folder := self._options.figures:
            with self._attempt(f"write into {folder}"):
                if not self._result.save_figures(folder, self._options.figure_format):
                    say(f"these results have no chart, so nothing was written into {folder}")

    def _save(self, path: Path) -> None:
        heading = {"title": self._options.title} if "title" in self._options else {}
        try:
            self._result.save(path, **heading)
        except Occupied as clash:
            names = (path.with_stem(f"{path.stem}-{copy}") for copy in count(2))
            spare = next(name for name in names if not os.path.lexists(name) and name not in self._options.outputs)
            self._save(spare)
            raise InputError(f"{clash}, so the results are in {spare}") from None
        self._saved.append(path)

    @contextmanager
    def _attempt(self, action: str) -> Iterator[None]:
        """Whatever goes wrong with one part, the others are still delivered."""
        try:
            yield
        except Exception as error:
            say(error if isinstance(error, InputError) else f"cannot {action}: {explain(error)}")
            self._is_whole = False


def _slowness(path: Path) -> tuple[bool, bool]:
    """A scheduler's SIGKILL soon follows its SIGTERM, so the files that need no chart go first."""
    extension = path.suffix.lower()
    return extension == ".md" or extension not in EXTENSIONS, extension[1:] in FIGURE_FORMATS
