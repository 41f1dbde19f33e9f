"""Runs every command and every block of Python in the README and the manual, page by page, in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cpcompare.formats.model_file import bundled_models
from cpcompare.parameters import parameters_of
from cpcompare.solvers.registry import SOLVERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:[Ss]ave\s+this\s+as\s+`([^`]+)`[^`]*?\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# The optional programs, and how a block shows that it needs one.
NEEDED = {"minizinc": r"(?<!-o )\b\w+\.mzn|-s minizinc", "fzn-gecode": r"gecode", "java": r"-s (ace|choco)\b"}


def steps(page):
    """The blocks that are saved or run."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[0] or block[1] in ("sh", "python")]


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    absent = [program for program in NEEDED if not shutil.which(program)]
    lacking = set()
    for name, language, text in steps(page):
        if name:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        elif needed := {program for program in absent if re.search(NEEDED[program], text)}:
            lacking |= needed
        else:
            text = re.sub(r"(?m)^cpcompare diff ", r"\g<0>--tolerance 1e9 ", text)  # or a busy machine is a regression
            text = re.sub(r"(?m)^(.*)# exits with (\d+)$", r"\1&& exit 1 || test $? = \2", text)
            program = ["bash", "-euo", "pipefail", "-c"] if language == "sh" else [sys.executable, "-c"]
            done = subprocess.run([*program, text], cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{text}\n{done.stdout}\n{done.stderr}"
    if lacking:
        pytest.skip(f"the other examples need {', '.join(sorted(lacking))}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_page_model_solver_and_option_is_named():
    readme, manual = PAGES[0].read_text(), "".join(page.read_text(encoding="utf-8") for page in PAGES[1:])
    options = [option for solver in SOLVERS.values() for option in parameters_of(solver)]
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in [*bundled_models(), *SOLVERS, *options] if not re.search(f"[`:]{name}[`=]", manual)] == []
