"""Has the installed PyCSP3 compile a script, in a process of its own.

Importing that library changes Python's lists, and makes it write a file at exit.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cpcompare.errors import InputError
from cpcompare.formats.instance_file import Malformed, contents
from cpcompare.user_code.provenance import digest_of_files, note_input

NOT_INSTALLED = "it is a PyCSP3 script, and PyCSP3 is not installed: run `pip install '.[pycsp3]'` in a clone"


class Compiled(NamedTuple):
    xcsp3: bytes
    made_from: str  # the library's release, and a digest of every file that the script read


def compile_script(
    script: Path, data_files: Sequence[Path], data: object = None, variant: object = None, parser: object = None
) -> Compiled:
    try:
        release = version("pycsp3")
    except PackageNotFoundError:
        raise InputError(NOT_INSTALLED) from None
    if str(data).lower().endswith(".json") and not data_files and os.path.isfile(str(data)):  # noqa: PTH113
        data_files, data = [Path(str(data))], None
    with TemporaryDirectory(prefix="cpcompare-") as name:
        xcsp3, report = Path(name, "instance.xml"), Path(name, "report.json")
        copies = [_copied(file, Path(name, f"data-{number}.json")) for number, file in enumerate(data_files)]
        options = {"data": _joined(copies, data), "variant": variant, "parser": parser}
        arguments = [f"-{option}={value}" for option, value in options.items() if value is not None]
        done = subprocess.run(
            [sys.executable, "-BP", "-m", "cpcompare.formats.pycsp3.driver", xcsp3, report, script, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # A script that walks a set of strings must give the same model each time.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if not report.exists():
            raise Malformed(script, None, f"it ended with status {done.returncode} before it had stated a model")
        failure, read = json.loads(report.read_bytes())
        files = list(map(Path, read))
        for file in [*data_files, *files]:
            note_input(file)
        if failure or not xcsp3.exists():
            raise Malformed(script, None, failure or "it declares no variable")
        sys.stderr.write(done.stdout)
        return Compiled(contents(xcsp3), f"PyCSP3 {release} {digest_of_files(files)}")


def _copied(file: Path, copy: Path) -> str:
    """PyCSP3 refuses a byte order mark, takes a comma in a name for a list, and names no file whose JSON is wrong."""
    try:
        copy.write_text(json.dumps(json.loads(contents(file))))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Malformed(file, getattr(error, "lineno", None), getattr(error, "msg", error)) from None
    return str(copy)


def _joined(files: list[str], data: object) -> object:
    """PyCSP3 takes several files, and values such as `k=3` beside them, as one list."""
    parts = [*files, *([] if data is None else [str(data).removeprefix("[").removesuffix("]")])]
    return data if not files else f"[{','.join(parts)}]" if parts[1:] else parts[0]
