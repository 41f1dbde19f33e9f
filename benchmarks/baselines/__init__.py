"""N-Queens programs in C, to measure against. They need a C compiler named `cc`."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path


def in_c(program: str, n: int) -> Callable[[], int]:
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "baseline.so"), Path(__file__).with_name(f"{program}.c")
        subprocess.run(["cc", "-O3", "-shared", "-fPIC", "-o", library, source], check=True)
        count = ctypes.CDLL(str(library)).count
    count.restype = ctypes.c_long
    return partial(count, n)
