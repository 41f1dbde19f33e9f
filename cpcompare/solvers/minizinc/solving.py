"""Flattens a model, which counts as translation, and then runs a FlatZinc solver on it, which counts as search."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from cpcompare.errors import SolverError
from cpcompare.model.problem import Problem
from cpcompare.search.tally import Tally
from cpcompare.solvers.base import Search
from cpcompare.solvers.minizinc.installation import Backend, complaint, minizinc
from cpcompare.solvers.minizinc.translation import minizinc_lines

END_OF_SOLUTION = b"----------"
END_OF_SEARCH = (b"==========", b"=====UNSATISFIABLE=====")
STATISTIC = b"%%%mzn-stat: "


def search(problem: Problem, tally: Tally, backend: Backend) -> Search:
    flat = _flattened(problem, backend)
    flags = ["-a"] * (not tally.task.first) + ["-s"] * ("-s" in backend.flags)

    def run() -> None:
        with TemporaryDirectory(prefix="cpcompare-") as folder, Path(folder, "messages").open("w+") as messages:
            (file := Path(folder, "model.fzn")).write_text(flat)
            with subprocess.Popen([*backend.command, *flags, file], stdout=subprocess.PIPE, stderr=messages) as process:
                try:
                    assert process.stdout
                    is_finished = _read(process.stdout, tally, may_repeat="var_is_introduced" in flat)
                finally:
                    process.terminate()
            if not is_finished:
                messages.seek(0)
                raise SolverError(f"{backend.id} stopped early: {complaint(messages.read())}")

    return run


def _flattened(problem: Problem, backend: Backend) -> str:
    model = "\n".join(minizinc_lines(problem, backend.name_of))
    # A half-reified condition would be a variable that a solution does not determine.
    options = ["--no-half-reifications", "--no-output-ozn", "--output-fzn-to-stdout", "--input-from-stdin"]
    flat = minizinc("--compile", "--solver", backend.id, *options, given=model)
    # Left to MiniZinc, the solver would print only the variables that flattening has not fixed or merged.
    return re.sub(r"(?m)^array \[(1\.\.\d+)\] of var int: solution\b", r"\g<0> :: output_array([\1])", flat)


def _read(lines: Iterable[bytes], tally: Tally, may_repeat: bool) -> bool:
    """Tally the solver's output, and say whether it searched to the end.

    A FlatZinc solver may give a solution again with other values for the variables that flattening added. Like
    MiniZinc itself, this drops such repeats.
    """
    seen: set[bytes] = set()
    is_finished, solution = False, b""
    for line in map(bytes.strip, lines):
        if line.startswith(b"solution"):
            solution = line
        elif line == END_OF_SOLUTION:
            if not solution:
                raise SolverError("the solver found a solution but did not print it")
            if not (tally.task.first or solution in seen):
                tally.add(_values(solution) if tally.wants_values else [])
            if may_repeat:
                seen.add(solution)
        elif line.startswith(STATISTIC):
            name, _, figure = line.removeprefix(STATISTIC).decode().partition("=")
            if name == "nodes":
                tally.nodes = int(figure)
            elif name in ("failures", "propagations"):
                tally.figures[name] = int(figure)
        else:
            is_finished |= line in END_OF_SEARCH
    if tally.task.first and solution:  # only now, because adding it ends the run, and the statistics follow it
        tally.add(_values(solution))
    return is_finished


def _values(line: bytes) -> list[int]:
    """From `solution = array1d(1..3, [4, 0, 2]);`."""
    return list(map(int, line[line.rindex(b"[") + 1 : line.rindex(b"]")].split(b",")))
