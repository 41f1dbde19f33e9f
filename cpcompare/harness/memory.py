"""Measures and limits the memory that one run adds to a worker which has done other runs."""

import ctypes
import gc
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from cpcompare.errors import InputError

MEGABYTE = 2**20
UNITS = {"k": 1 / 1024, "": 1, "m": 1, "g": 1024, "t": 1024**2}


def megabytes(size: float | str) -> float:
    """A size such as `500M` or `4G`. A bare number is in megabytes already."""
    if not isinstance(size, str):
        return size
    if not (parts := re.fullmatch(r"(\d*\.?\d+|inf)\s*(?:([kmgt])(?:i?b)?)?", size.strip().lower())):
        raise InputError(f"write the memory limit as in 500M or 4G, not {size!r}")
    return float(parts[1]) * UNITS[parts[2] or ""]


@cache
def default_limit_mb(jobs: int = 1) -> float:
    """Half of the memory of the machine, or of the container or batch job that this is in, shared among the jobs."""
    caps = [psutil.virtual_memory().total]
    with suppress(OSError):  # see cgroups(7): a group is bound by its ancestors' limits too
        for group in re.findall(r"^0::/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE):
            for level in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):
                    caps.append(int(Path("/sys/fs/cgroup", level, "memory.max").read_text()))
    return float(min(caps) // (2 * jobs * MEGABYTE))


def settle() -> int:
    """Give back what earlier runs freed, so that reusing it counts, and return the resident bytes that remain."""
    gc.collect()
    if sys.platform == "linux":
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc has it, musl needs none
            trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark: see proc(5)
    return peak()


def peak() -> int:
    """The most resident bytes since `settle`. Where the system keeps no such mark, the parent's samples fill in."""
    if sys.platform == "linux":
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return int(psutil.Process().memory_info().rss)
