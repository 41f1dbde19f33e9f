"""Measures the memory that one run adds to a worker which has done other runs."""

import ctypes
import gc
import re
import sys
from pathlib import Path

import psutil

MEGABYTE = 2**20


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
