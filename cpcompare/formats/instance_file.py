"""What the readers of instance files share: their bytes, their names, and errors that say where."""

import lzma
from pathlib import Path

from cpcompare.errors import InputError

LARGEST_FILE_MB = 100
COMPRESSED = (".lzma", ".xz")


class Malformed(InputError):
    """A fault at a known line of a file."""

    def __init__(self, path: Path, line: int, cause: object) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


def instance_name(path: Path) -> str:
    return Path(path.stem).stem if _is_compressed(path) else path.stem


def contents(path: Path) -> bytes:
    """The file, decompressed if its name says so. No more is read than the limit."""
    limit = LARGEST_FILE_MB * 10**6
    try:
        with lzma.open(path) if _is_compressed(path) else path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (lzma.LZMAError, EOFError) as error:
        raise InputError(f"cannot decompress {path}: {error}") from None
    if len(data) > limit:
        raise InputError(f"{path} is too large: the limit is {LARGEST_FILE_MB} MB, once decompressed")
    return data


def _is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSED
