"""The <variables> of an instance, and the names by which constraints refer to them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby, product

from cpcompare.errors import InputError
from cpcompare.formats.xcsp3.document import Node
from cpcompare.formats.xcsp3.syntax import integer, interval
from cpcompare.model import limits
from cpcompare.model.expressions import Value, Variable
from cpcompare.model.model import Model

NAME = r"[^\W\d][\w-]*"
REFERENCE = re.compile(rf"({NAME})((?:\[[^][]*\])*)")
MENTION = re.compile(rf"(?<![^\s(){{}},])(?>{REFERENCE.pattern})(?!\s*\()")
INDEX = re.compile(r"\[\s*([^][]*?)\s*\]")
MOST_DIMENSIONS = 32
WITHOUT_VARIABLES = {"supports", "conflicts", "transitions", "start", "final", "operator"}


class Declarations:
    """Every variable that a file declares. Only those that a constraint mentions enter the model."""

    def __init__(self, section: Node) -> None:
        self.symbols: set[str] = set()
        self.variables: dict[str, Variable] = {}
        self._shapes: dict[str, list[int]] = {}
        self._domains: dict[str, Node | None] = {}  # None for a cell that its array leaves undefined
        self.resolve = lru_cache(64)(self._resolve)
        self._values: dict[Node, list[Sequence[Value]]] = {}
        for node in section.all("var", "array"):
            with node.blamed():
                self._read(node)

    def enter(self, model: Model, constraints: Node) -> int:
        """Declare the mentioned variables in the model, in the file's order. Return how many are left out."""
        mentioned = set(self._mentions(constraints))
        defined = {name: domain for name, domain in self._domains.items() if domain}
        for domain, run in groupby(filter(mentioned.__contains__, defined), key=defined.__getitem__):
            with domain.blamed():
                declared = model.named_variables(run, chain.from_iterable(self._values[domain]))
            self.variables.update((variable.name, variable) for variable in declared)
        return len(defined) - len(self.variables)

    def _resolve(self, word: str) -> list[Variable] | None:
        """The variables of `x`, `x[2]` or `x[][1..3]`. None if the word starts with no declared name."""
        if not (parts := REFERENCE.fullmatch(word)) or parts[1] not in self._shapes:
            return None
        try:
            return [self.variables[name] for name in self._cells(*parts.groups())]
        except KeyError as missing:
            raise InputError(f"{missing.args[0]} has no domain") from None

    def row_length(self, word: str) -> int:
        """For a reference that spans two dimensions, such as `x[][1..3]`."""
        if (parts := REFERENCE.fullmatch(word)) and parts[1] in self._shapes:
            spans = zip(self._spans(*parts.groups()), INDEX.findall(parts[2]), strict=True)
            if len(lengths := [len(span) for span, index in spans if not index.isdecimal()]) == 2:
                return lengths[1]
        raise InputError(f"expected a matrix, as x[][] or (a,b)(c,d), not {word!r:.60}")

    def _read(self, node: Node) -> None:
        name, is_symbolic = node.get("id"), node.choice("type", "integer", "symbolic") == "symbolic"
        if name in self._shapes or not re.fullmatch(NAME, name):
            raise InputError(f"the id {name!r:.60} is {'declared twice' if name in self._shapes else 'not a name'}")
        shape = self._shapes[name] = _shape(node.get("size")) if node.tag == "array" else []
        limits.refuse_above(limits.VARIABLES, len(self._domains) + math.prod(shape), "variables")
        cells = self._cells(name, "[]" * len(shape))
        self._domains.update(dict.fromkeys(cells))
        for domain in node.all("domain") or [node]:
            with domain.blamed():
                self._values[domain] = self._read_values(domain.text.split(), is_symbolic)
                for cell in cells if domain is node else self._cells_for(domain.get("for"), name, cells):
                    if self._domains[cell]:
                        raise InputError(f"{cell} is given two domains")
                    self._domains[cell] = domain

    def _read_values(self, words: list[str], is_symbolic: bool) -> list[Sequence[Value]]:
        if not words:
            raise InputError("the domain lists no values")
        if is_symbolic:
            self.symbols.update(words)
            return [words]
        return list(map(interval, words))

    def _cells_for(self, targets: str, array: str, cells: list[str]) -> Iterator[str]:
        for target in targets.split():
            if target == "others":
                yield from (cell for cell in cells if not self._domains[cell])
                cells.clear()
            elif (parts := REFERENCE.fullmatch(target)) and parts[1] == array:
                yield from self._cells(*parts.groups())
            else:
                raise InputError(f"{target!r:.60} is not a part of the array {array}")

    def _mentions(self, constraints: Node) -> Iterator[str]:
        seen = set()
        for node in constraints.walk():
            if node.tag not in WITHOUT_VARIABLES:
                # A variable may be called `eq`, so a condition's operator is passed over.
                text = node.text.partition(",")[2] if node.tag == "condition" else node.text
                for mention in MENTION.findall(text):
                    if mention not in seen and mention[0] in self._shapes:
                        seen.add(mention)
                        with node.blamed():
                            yield from self._cells(*mention)

    def _cells(self, name: str, indexes: str) -> list[str]:
        pattern = name + "[%d]" * len(self._shapes[name])
        return [pattern % cell for cell in product(*self._spans(name, indexes))]

    def _spans(self, name: str, indexes: str) -> Iterable[range]:
        shape, given = self._shapes[name], INDEX.findall(indexes)
        spans = [interval(index) if index else range(size) for index, size in zip(given, shape, strict=False)]
        if len(given) != len(shape) or any(s.start < 0 or s.stop > size for s, size in zip(spans, shape, strict=True)):
            declared = f"has the size {''.join(f'[{size}]' for size in shape)}" if shape else "is not an array"
            raise InputError(f"there is no {name}{indexes:.60}: {name} {declared}")
        return spans


def _shape(size: str) -> list[int]:
    limits.refuse_above(MOST_DIMENSIONS, size.count("["), "dimensions")
    shape = list(map(integer, INDEX.findall(size)))
    if INDEX.sub("", size).strip() or min(shape, default=0) < 1:
        raise InputError(f"expected a size such as [3][4], not {size!r:.60}")
    return shape
