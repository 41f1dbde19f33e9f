import re
from random import Random

import pytest

from cpcompare import InputError
from tests.formats.test_xcsp3_files import mutated
from tests.helpers import audit, bundled

TRIANGLE = "c a triangle, and a vertex on its own\np edge 4 3\ne 1 2\ne 2 3\ne 1 3\n"


def colourings(tmp_path, content, k=3):
    (tmp_path / "graph.col").write_bytes(content.encode() if isinstance(content, str) else content)
    return audit("backtrack", bundled(tmp_path / "graph.col", k=k)).found


@pytest.mark.parametrize("k", range(5))
def test_the_count_is_the_chromatic_polynomial(tmp_path, k):
    assert colourings(tmp_path, TRIANGLE, k) == k * k * (k - 1) * (k - 2)


def test_a_loop_leaves_no_colouring(tmp_path):
    assert colourings(tmp_path, "p edge 2 1\ne 1 1") == 0


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TRIANGLE,
        TRIANGLE.replace("\n", "\r\n\r\n"),
        TRIANGLE.replace("\n", "\r"),
        TRIANGLE.replace(" ", " \t"),
        TRIANGLE.upper(),
        TRIANGLE.replace("edge", "col"),
        "c Größe\n".encode("latin-1") + TRIANGLE.encode(),
        TRIANGLE + "e 2 1\ne 3 2\ne 3 1",
        TRIANGLE.replace("4 3", "4 6") + "e 2 1\ne 3 2\ne 3 1",
    ],
)
def test_a_graph_reads_the_same_however_it_was_written(tmp_path, content):
    assert colourings(tmp_path, content) == 18


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TRIANGLE[:-6], "line 4: the p line promises 3 edges, but the file ends after 2"),
        (TRIANGLE[:-2], "line 5: expected two whole numbers, not '1'"),
        (TRIANGLE.replace("e 1 2", "e 0 2"), "line 3: the edge 0 2 has an end outside the vertices 1..4"),
        ("e 1 2", "line 1: expected `p edge VERTICES EDGES`"),
        ("", "line 1: the file has no `p edge"),
        (TRIANGLE + "p edge 9 0", "line 6: expected `e VERTEX VERTEX`"),
        ("p edge 1000000000 0", "line 1: too many vertices"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=re.escape(f"graph.col, {cause}")):
        colourings(tmp_path, content)


def test_a_damaged_file_is_read_or_refused_with_its_line(tmp_path):
    for seed in range(300):
        try:
            colourings(tmp_path, mutated(Random(seed), TRIANGLE))
        except InputError as refusal:
            assert re.search(r"graph\.col, line \d+: ", str(refusal)), seed
