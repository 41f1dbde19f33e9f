from cpcompare import Model
from tests.helpers import audit


def test_cp_sat_keeps_the_solutions_of_a_reified_sum_past_32_bits():
    model = Model()
    a, b, c = model.variables("x", 3, [0, 1])
    wide = model.variable("wide", [0, 2**31 + 1])
    model.add((a + wide + b + 2**31 * c < 2**31 + 1) | (wide > 0))
    assert audit("cp-sat", model).found == 13
