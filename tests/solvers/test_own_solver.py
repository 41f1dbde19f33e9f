import re
from pathlib import Path

from cpcompare import compare, fuzz
from tests.helpers import write

PAGE = Path(__file__).parents[2] / "docs" / "own-solvers.md"


def test_the_documented_solver_is_right_and_reports_its_counters(tmp_path):
    solver = write(tmp_path / "my_solver.py", re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[0])
    (instance,) = compare("queens", [solver, f"{solver}:descending=on"], params={"n": 4}).instances
    assert (instance.verdict, instance.count) == ("verified", 2)
    assert [(result.nodes, result.figures) for result in instance.results] == [(340, {"dead_ends": 254})] * 2
    assert fuzz([solver], models=60, time_limit=60).failures == []
