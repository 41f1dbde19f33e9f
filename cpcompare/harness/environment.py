"""The machine and the versions behind a set of figures."""

import os
import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import psutil

from cpcompare.solvers.registry import Contestant


def environment(contestants: Iterable[Contestant]) -> dict[str, Any]:
    from importlib.metadata import version

    packages = ["cpcompare", *(name for contestant in contestants for name in contestant.solver.distributions)]
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "system": f"{platform.system()} {platform.release()}",
        "machine": platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "versions": {name: version(name) for name in packages},
    }
