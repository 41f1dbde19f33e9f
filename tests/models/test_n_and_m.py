from itertools import permutations, product

import pytest

from cpcompare.formats.registry import find_source
from tests.helpers import audit, cpcompare


@pytest.mark.parametrize("values", [None, [10, 9, 2, 1], [9, 7, 9, 1, 9, 7]])
@pytest.mark.parametrize("m", [0, 1, 3, 5])
@pytest.mark.parametrize(("reuse", "ordered"), list(product([False, True], repeat=2)))
def test_each_distinct_sequence_comes_once_and_in_order(values, m, reuse, ordered):
    pool = values or [1, 2, 3, 4]
    sequences = set(product(pool, repeat=m) if reuse else permutations(pool, m))
    expected = sorted(each for each in sequences if not ordered or list(each) == sorted(each))
    instance = find_source("n-and-m").only_instance({"values": values, "m": m, "reuse": reuse, "ordered": ordered})
    assert (audit("backtrack", instance.model).solutions, instance.known_count) == (expected, len(expected))


def test_the_output_is_the_judge_s():
    assert cpcompare("solve", "n-and-m", "values=9,7,9,1", "m=2").stdout == "1 7\n1 9\n7 1\n7 9\n9 1\n9 7\n9 9\n"
