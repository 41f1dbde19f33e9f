"""Runs the installed MiniZinc."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from cpcompare.errors import InputError
from cpcompare.formats.exchange import Original
from cpcompare.formats.instance_file import LARGEST_FILE_MB

LIBRARY = Path(__file__).with_name("library.mzn")
MODEL_NAME, DATA_NAME = "cpcompare-model", "cpcompare-data"
LONGEST_FLATTENING_S = 600
OLDEST_RELEASE = (2, 6)
NOT_INSTALLED = "MiniZinc is not installed: run `apt install minizinc flatzinc`, or get it from minizinc.org"

_INCLUDED = re.compile(rb'\binclude\s*+"(\w++)\.mzn"')


class Interface(NamedTuple):
    """What MiniZinc tells of a model without flattening it. A type has the keys of `--model-types-only`."""

    missing: dict[str, Any]  # the type of each parameter that has no value
    types: dict[str, Any]  # of all that it declares
    default_outputs: list[str] | None  # None if it has an output item
    method: str  # `sat`, `min` or `max`


class Flattening(NamedTuple):
    flatzinc: str
    output_model: str


@cache
def version() -> str:
    """As in `2.6.4`. Empty if it is not installed."""
    if not shutil.which("minizinc"):
        return ""
    if not (found := re.search(r"version (\d+\.\d+\.\d+)", said := run(["--version"]))):
        raise InputError(f"cannot tell MiniZinc's version from {said!r:.60}")
    if _numbers(found[1]) < OLDEST_RELEASE:
        raise InputError(f"MiniZinc {found[1]} is too old: get {'.'.join(map(str, OLDEST_RELEASE))} or later")
    return found[1]


def _numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", release)))


def safe_options() -> list[str]:
    """A model that draws random numbers must be the same model each time.

    Until 2.9.4, the shortening of chains of implications could drop a constraint that was needed.
    """
    return ["--random-seed", "1", *["--no-chain-compression"] * (_numbers(version()) < (2, 9, 4))]


@cache
def standard_library() -> Path:
    return Path(json.loads(run(["--config-dirs"]))["mznStdlibDir"])


@cache
def solvers() -> dict[str, dict[str, Any]]:
    """Each one's configuration by its tags, the last part of its id and its id, as `minizinc --solver` takes them."""
    installed = [each for each in json.loads(run(["--solvers-json"])) if not each.get("isGUIApplication")]
    tags = {tag: each for each in reversed(installed) for tag in each.get("tags", [])}
    short_names = {each["id"].rpartition(".")[2].lower(): each for each in installed}
    return tags | short_names | {each["id"].lower(): each for each in installed}


def library_of(solver: dict[str, Any]) -> Path | None:
    library = solver.get("extraInfo", {}).get("mznlib") or solver.get("mznlib")
    if library and library.startswith("-G"):
        return standard_library() / str(library).removeprefix("-G")
    return Path(library) if library else None


def interface(original: Original) -> Interface:
    with _for_our_library(original) as (_, arguments):
        printed = run([*arguments, "--model-interface-only", "--model-types-only"])
    summary, end = json.JSONDecoder().raw_decode(printed)
    outputs = None if summary["has_output_item"] else list(summary["output"])
    return Interface(summary["input"], json.loads(printed[end:])["var_types"]["vars"], outputs, summary["method"])


def flatten(original: Original, seconds: float, with_output_model: bool) -> Flattening:
    """Against our own library. Raises TimeoutError after these seconds."""
    with _for_our_library(original) as (folder, arguments):
        flat, output = folder / "flat.fzn", folder / "flat.ozn"
        output.touch()
        options = ["--ozn", str(output)] if with_output_model else ["--no-output-ozn"]
        run([*arguments, *safe_options(), "--compile", "--fzn", flat, *options], seconds)
        if flat.stat().st_size > LARGEST_FILE_MB * 10**6:
            raise InputError(f"it is too large: the limit is {LARGEST_FILE_MB} MB, once flattened")
        return Flattening(*(path.read_text(encoding="utf-8", errors="replace") for path in (flat, output)))


def with_file(original: Original, name: str, text: str) -> Original:
    """One more file that is named to MiniZinc."""
    return original._replace(files=original.files | {f"{DATA_NAME}-{name}": text.encode()})


@contextmanager
def laid_out(original: Original) -> Iterator[tuple[Path, list[str | Path]]]:
    """A temporary folder that holds its files, and those to name to MiniZinc: the model and its data."""
    with TemporaryDirectory(prefix="cpcompare-") as name:
        paths = [Path(name, "instance", file) for file in original.files]
        for path, content in zip(paths, original.files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Path(name), [paths[0], *(path for path in paths if path.name.startswith(DATA_NAME))]


def lend_solver_files(original: Original, folder: Path) -> None:
    """A model may include a file such as `gecode.mzn` for its annotations, which only that solver's library has."""
    folder.mkdir(exist_ok=True)
    models = (content for name, content in original.files.items() if not name.startswith(DATA_NAME))
    for name in {found.decode() for content in models for found in _INCLUDED.findall(content)}:
        solver = solvers().get(name)
        if solver and name in solver["id"].lower() and (library := library_of(solver)):
            (folder / f"{name}.mzn").write_text(f"include {json.dumps(str(library / f'{name}.mzn'))};\n")


@contextmanager
def _for_our_library(original: Original) -> Iterator[tuple[Path, list[str | Path]]]:
    """MiniZinc looks for each global in a file of its own, so each of those is written to include the library."""
    with laid_out(original) as (folder, files):
        lend_solver_files(original, library := folder / "library")
        (library / "cpcompare.mzn").write_text(text := LIBRARY.read_text())
        for replaced in ["redefinitions-2.0", *re.findall(r"^predicate (fzn_\w+)", text, re.MULTILINE)]:
            (library / f"{replaced}.mzn").write_text('include "cpcompare.mzn";\n')
        yield folder, ["--solver", configuration_for(library, folder), *files]


def configuration_for(library: Path, folder: Path) -> Path:
    """Writes the file of a solver that has this library. A solver needs a program, though flattening never runs it."""
    solver = {"id": "cpcompare", "name": "cpcompare", "version": "1", "executable": shutil.which("minizinc")}
    (path := folder / "cpcompare.msc").write_text(json.dumps(solver | {"mznlib": str(library)}))
    return path


def run(arguments: Sequence[str | Path], seconds: float = LONGEST_FLATTENING_S) -> str:
    """What it prints. Raises InputError with its complaint, or TimeoutError if a shorter time than usual was given."""
    try:
        done = subprocess.run(
            ["minizinc", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=min(seconds, LONGEST_FLATTENING_S),
        )
    except FileNotFoundError:
        raise InputError(NOT_INSTALLED) from None
    except subprocess.TimeoutExpired as late:
        kind = TimeoutError if seconds < LONGEST_FLATTENING_S else InputError
        raise kind(f"MiniZinc did not flatten it within {late.timeout:g} s") from None
    if done.returncode:
        raise InputError(f"MiniZinc: {_complaint(done.stderr) or f'it ended with status {done.returncode}'}")
    return done.stdout


def _complaint(messages: str) -> str:
    """The first error and its place, as one line."""
    errors = [part for part in re.split(r"^(?=Warning:)|\n\n", messages, flags=re.MULTILINE) if part.strip()]
    first = next((part for part in errors if not part.lstrip().startswith("Warning:")), "")
    cause = re.search(r"^Error: *(.*)", first, re.MULTILINE)
    place = re.search(r"([^/\\\n:]++):(\d++)(?:\.\d++[-\d.]*+)?:?$", first, re.MULTILINE)
    text = " ".join((cause[1] if cause else first).split())[:300]
    return f"{text} ({place[1]}, line {place[2]})" if cause and place and place[1] != "unknown file" else text
