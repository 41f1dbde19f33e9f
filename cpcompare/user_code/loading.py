"""Loads a user's Python file, and reports its exceptions by its own lines."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from hashlib import blake2b
from pathlib import Path
from types import ModuleType

from cpcompare.errors import InputError
from cpcompare.user_code.neighbours import forget_neighbours, importing_from
from cpcompare.user_code.provenance import note_input, noting_files_read


def load_module(path: Path) -> ModuleType:
    """Run a file afresh. Cached bytecode is not used: it can miss an edit made within the same second."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    note_input(path)
    if b"\0" in source:  # Python's own complaint names neither the file nor the usual cause
        raise InputError(f"{path} holds NUL bytes, as UTF-16 does: save it as UTF-8")
    module = ModuleType(f"cpcompare_user_{blake2b(bytes(path.resolve()), digest_size=8).hexdigest()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and Numba look a function's module up here
    forget_neighbours(path.resolve().parent)
    with running(path):
        try:
            code = compile(source, str(path), "exec")
        except (MemoryError, RecursionError):  # how Python's parser and compiler say so
            raise InputError(f"{path} has an expression too long or too deeply nested for Python") from None
        exec(code, module.__dict__)
    return module


@contextmanager
def running(path: Path, subject: str = "", resolved: Path | None = None) -> Iterator[None]:
    """While a user's code runs it can import its neighbours, and what it prints stays out of the results."""
    with (
        blaming(path, subject),
        importing_from((resolved or path.resolve()).parent),
        noting_files_read(),
        redirect_stdout(sys.stderr),
    ):
        yield


@contextmanager
def blaming(path: Path, subject: str) -> Iterator[None]:
    """Enough for our own code. Once files have been noted, each audited call, such as `id`, stays slow."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(f"{subject}: " * bool(subject) + explain(error, path)) from error


def explain(error: BaseException, path: Path | None = None) -> str:
    """One line: what went wrong and, if it passed through `path`, the last line of that file on its way."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError: {error.msg} ({error.filename}:{error.lineno}: {(error.text or '').strip()})"
    cause = " ".join(str(error).split())
    if not (isinstance(error, ValueError) and cause):
        cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    if path is None or not frames:
        return cause
    line = frames[-1].line or ""
    return f"{cause} ({path.name}:{frames[-1].lineno}{'' if line.startswith('raise ') else f': {line}'})"
