"""Turns the files of a MiniZinc instance into a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from cpcompare.formats.exchange import Original
from cpcompare.formats.flatzinc.building import read_model
from cpcompare.formats.flatzinc.flat_model import FlatModel
from cpcompare.formats.minizinc import compiler
from cpcompare.formats.minizinc.checking import SourceCheck
from cpcompare.formats.minizinc.instances import keys_in
from cpcompare.formats.minizinc.items import Item, items_in
from cpcompare.formats.minizinc.variables import Part, Variables, without_output_marks
from cpcompare.formats.source import Reading, TooSlow
from cpcompare.model.goal import Sense

_ASSIGNED = re.compile(r"(\w++)'?\s*+=")


@dataclass(eq=False, repr=False)
class FlattenedModel(FlatModel):
    """It knows the names that its outputs have in the source."""

    parts: list[Part] = field(default_factory=list, init=False)
    declarations: str = field(default="", init=False)  # of its annotations, where the standard library lacks some


def read(name: str, original: Original, sources: Sequence[Item], seconds: float) -> Reading:
    """`sources` are the items of the model, with those of the user's own files in the place of their includes."""
    interface = compiler.interface(original)
    data = {file: text for file, text in original.files.items() if file.startswith(compiler.DATA_NAME)}
    items = list(sources)
    assigned: set[str] = set()
    declared = Variables(items, assigned, interface).names
    for file, content in list(data.items()):
        text = content.decode()
        if file.endswith(".json"):
            assigned |= keys_in(text)
        elif not declared.isdisjoint(_ASSIGNED.findall(text)):
            items += items_in(text)
            del data[file]
    variables = Variables(items, assigned, interface)
    try:
        marked = compiler.with_file(original, "variables.mzn", variables.markers)
        flattening = compiler.flatten(marked, seconds, with_output_model=interface.default_outputs is None)
    except TimeoutError as late:
        raise TooSlow(str(late), None if interface.method == "sat" else Sense(interface.method)) from None
    variables.keep_to(flattening.output_model)
    model = FlattenedModel()
    read_model(without_output_marks(flattening.flatzinc), model, variables.name_outputs)
    variables.settle(model.outputs)
    model.parts = [part for part in variables.parts if part.is_output]
    declaring = [item for item in items if item.keyword in ("include", "annotation") and not item.has_value]
    if model.guidance.inexpressible or any(item.keyword == "annotation" for item in declaring):
        model.declarations = "".join(f"{item.text};\n" for item in declaring)
    lines = flattening.flatzinc.count("\n")
    return Reading(model, SourceCheck(name, items, Original("minizinc", data), variables, model, lines).fault)
