"""Keeps machine code on the disk, and loads it with LLVM's linker alone."""

import inspect
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
from llvmlite import binding as llvm
from platformdirs import user_cache_path

from cpcompare.search.native.faults import LINES, Line
from cpcompare.search.native.jit import compiler

SUFFIX = ".machine-code"


class ObjectFile(NamedTuple):
    entry: str
    imported: list[str]  # the symbols that it takes from the process
    code: bytes
    lines: dict[int, Line]  # by the status with which each raises
    can_be_kept: bool  # it holds no address of this process, as it would of a large array


class MachineCode:
    """Its address is valid while it lives. Each has its own linker, as other processes may have used the same names."""

    def __init__(self, file: ObjectFile) -> None:
        empty = llvm.parse_assembly("")
        self._linker = llvm.create_mcjit_compiler(empty, _target().create_target_machine(jit=True))
        self._linker.remove_module(empty)  # compiling even that takes longer than all the linking
        if not all(map(llvm.address_of_symbol, file.imported)):
            compiler.pipeline.provide(file.imported)
        LINES.update(file.lines)
        self._linker.add_object_file(llvm.ObjectFileRef.from_data(file.code))
        self._linker.finalize_object()
        self.address: int = self._linker.get_function_address(file.entry)


def cached(path: Path | None, compile_it: Callable[[], ObjectFile]) -> MachineCode:
    """A file that is missing, or that a crash has cut short, is made again."""
    if path:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return MachineCode(pickle.loads(path.read_bytes()))
    file = compile_it()
    if path and file.can_be_kept:
        with suppress(OSError):  # the disk is full
            unfinished = path.with_suffix(f".{os.urandom(8).hex()}")
            unfinished.write_bytes(pickle.dumps(file))
            unfinished.replace(path)
    return MachineCode(file)


def cache_file(name: str, function: Callable[..., Any], state: type) -> Path | None:
    """The name covers the function's own file, which need not be one of the engine's."""
    if not (folder := cache_folder(state)) or not (source := Path(inspect.getfile(function))).is_file():
        return None
    return folder / f"{name.replace(':', '.')}-{_digest(source.read_bytes())}{SUFFIX}"


@cache
def cache_folder(state: type) -> Path | None:
    """Where an engine's machine code is kept. The engine is the package that defines its state, and all below it.

    The name covers all its sources and ours, and the compiler with its settings. It covers the processor too, since the
    machines of a cluster may differ and still share a home folder.
    """
    packages = Path(inspect.getfile(state)).parent, Path(__file__).parent
    sources = [path for package in packages for path in sorted(package.rglob("*.py"), key=str)]
    settings = {name: value for name, value in sorted(os.environ.items()) if name.startswith("NUMBA_")}
    root = Path(settings.pop("NUMBA_CACHE_DIR", "") or user_cache_path("cpcompare"))
    settings.pop("NUMBA_DISABLE_JIT", None)
    processor = settings.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    setting = f"{packages} {sys.version} {llvmlite.__version__} {settings} {llvm.get_process_triple()} {_features()}"
    contents = b"".join(map(Path.read_bytes, [*sources, _numbas_version_file()]))
    folder = root / f"{processor}-{_digest(contents + setting.encode(errors='backslashreplace'))}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def _numbas_version_file() -> Path:
    spec = find_spec("numba")
    assert spec and spec.origin
    return Path(spec.origin).with_name("_version.py")


def _features() -> str:
    with suppress(RuntimeError):  # LLVM cannot read them on some systems, and Numba then uses none
        return str(llvm.get_host_cpu_features().flatten())
    return ""


def _digest(contents: bytes) -> str:
    return blake2b(contents, digest_size=8).hexdigest()


@cache
def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())
