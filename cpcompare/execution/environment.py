"""The machine and the versions behind a set of figures."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from cpcompare.solvers.base import Solver
from cpcompare.solvers.spec import SolverSpec
from cpcompare.user_code.provenance import digest_of_files

UNMEASURED_CODE = {"analysis", "api", "cli", "models", "report", "tuning"}  # no figure of a run depends on these


@dataclass(frozen=True, kw_only=True)
class Environment:
    """Where a solver runs, and with which software."""

    machine: str  # its system, processor, cores and memory
    python: str = ""
    code: str = ""  # a hash of cpcompare's readers, solvers and timing, which change in a checkout without a release
    versions: dict[str, str | None] = field(default_factory=dict)
    host: str | None = None  # None on a cluster, where any machine of the kind will do
    jobs: int = 1


def environments(specs: Iterable[SolverSpec], host: str | None = None, jobs: int = 1) -> dict[str, Environment]:
    """Of each solver on this machine, by its label."""
    memory_gb = psutil.virtual_memory().total / 2**30
    package = Path(__file__).parents[1]
    sources = sorted([*package.rglob("*.py"), *package.rglob("*.mzn")])
    shared = Environment(
        machine=f"{platform.system()} {platform.machine()}, {_processor()}, {os.cpu_count()} cores, {memory_gb:.0f} GB",
        python=f"{platform.python_implementation()} {platform.python_version()}",
        code=digest_of_files(path for path in sources if path.relative_to(package).parts[0] not in UNMEASURED_CODE),
        host=host,
        jobs=jobs,
    )
    return {spec.label: replace(shared, versions=_versions(spec.solver)) for spec in specs}


def described(by_label: dict[str, Environment]) -> dict[str, Any]:
    """As JSON gives it, with today's date and all the solvers' versions."""
    versions = {name: version for each in by_label.values() for name, version in each.versions.items()}
    shared = {name: value for name, value in vars(next(iter(by_label.values()))).items() if name != "host"}
    return {"date": datetime.now(UTC).isoformat(timespec="seconds")} | shared | {"versions": versions}


def host_name() -> str:
    return os.environ.get("CPCOMPARE_HOST") or platform.node()


def _versions(solver: Solver) -> dict[str, str | None]:
    return {name: _version(name) for name in ("cpcompare", *solver.distributions)} | solver.program_versions()


def _version(package: str) -> str | None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(package)
    except PackageNotFoundError:  # loading the solver will say so
        return None


def _processor() -> str:
    with suppress(OSError):
        if sys.platform == "darwin":
            return subprocess.getoutput("/usr/sbin/sysctl -n machdep.cpu.brand_string")
        described = Path("/proc/cpuinfo").read_text()
        if named := re.search(r"^model name\s*: (.+)", described, re.MULTILINE):
            return named[1].strip()
        if codes := re.findall(r"^CPU (?:implementer|part)\s*: (.+)", described, re.MULTILINE):  # Arm gives no name
            return f"CPU {'/'.join(dict.fromkeys(codes))}"
    return platform.processor() or "unknown processor"
