import pytest

from cpcompare import compare
from tests.helpers import write

AT_THE_TOP = "import sizes\ndef size(): return sizes.N"
WHEN_BUILDING = "def size():\n    import sizes\n    return sizes.N"
BUILD = """
from cpcompare import Model
def build():
    model = Model()
    model.variable("x", range(size()))
    return model
"""


def model_beside_its_size(folder, size, top):
    folder.mkdir(exist_ok=True)
    write(folder / "sizes.py", f"N = {size}")
    return write(folder / f"{folder.name}.py", top + BUILD)


@pytest.mark.parametrize("top", [AT_THE_TOP, WHEN_BUILDING])
def test_each_model_imports_its_own_neighbour_as_it_is_now(top, tmp_path):
    models = [model_beside_its_size(tmp_path / name, size, top) for name, size in (("a", 3), ("b", 7))]
    assert [instance.count for instance in compare(models, ["backtrack"]).instances] == [3, 7]
    assert compare(model_beside_its_size(tmp_path / "b", 12, top), ["backtrack"]).instances[0].count == 12
