"""MiniZinc source, split into its items. It is not parsed: only its names, strings and brackets are told apart."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

DECLARED_BY_KEYWORD = ("predicate", "test", "annotation", "enum", "type")
WITHOUT_A_NAME = ("include", "constraint", "solve", "output")
INTERPOLATION = "\\("

_ARGUMENTS = re.compile(r"\s*+\(")
_TOKEN = re.compile(
    r"""(?<![\w$])(?P<name>[A-Za-z_]\w*+)|'(?P<quoted>[^'\n]++)'"""
    r"""|[\d,][\d\s,]{20,}+|%[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|::|[<>!=~]=|[:=;"()\[\]{}]"""
)
_REST_OF_STRING = re.compile(r'(?:[^"\\]++|\\[^(])*+(\\\(|"|\\?\Z)')


@dataclass
class Item:
    source: str  # of the whole file
    start: int
    end: int = 0  # at its semicolon
    names: list[str] = field(default_factory=list)  # each occurrence, keywords included
    spans: list[tuple[int, int]] = field(default_factory=list)  # of those
    before_colon: int = 0  # how many of them make up its type
    has_value: bool = False

    @property
    def keyword(self) -> str:
        return self.names[0]

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def type_words(self) -> list[str]:
        """What stands before the name that it declares. An assignment has none."""
        return self.names[: 1 if self.keyword in DECLARED_BY_KEYWORD else self.before_colon]

    @cached_property
    def declares(self) -> str:
        """The name that it declares or assigns to, if any."""
        place = len(self.type_words)
        return "" if self.keyword in WITHOUT_A_NAME else "".join(self.names[place : place + 1])

    @property
    def declares_a_value(self) -> bool:
        """A variable or a parameter, and not a function or a type."""
        if not self.declares or self.keyword in DECLARED_BY_KEYWORD:
            return False
        return not _ARGUMENTS.match(self.source, self.spans[self.before_colon][1])

    def template(self, values: Container[str], functions: Container[str], after: int | None = None) -> list[str]:
        """Its text, or what follows its name of that number, in pieces of which every other one is one of the names."""
        pieces, position = [], self.start if after is None else self.spans[after][1]
        for name, (start, end) in zip(self.names, self.spans, strict=True):
            if start >= position and name in (functions if _ARGUMENTS.match(self.source, end) else values):
                pieces += [self.source[position:start], name]
                position = end
        return [*pieces, self.source[position : self.end]]


def items_in(source: str) -> Iterator[Item]:
    item, position = Item(source, 0), 0
    brackets: list[str] = []
    while token := _TOKEN.search(source, position):
        symbol, position = token[0], token.end()
        if token.lastgroup:
            item.names.append(token[token.lastgroup])
            item.spans.append(token.span())
        elif symbol in "([{":
            brackets.append(symbol)
        elif symbol == '"' or (symbol in ")]}" and brackets and brackets.pop() == INTERPOLATION):
            rest = _REST_OF_STRING.match(source, position)
            assert rest, "the pattern matches up to the end of any text"
            position = rest.end()
            brackets += [INTERPOLATION] * (rest[1] == INTERPOLATION)
        elif brackets:
            continue
        elif symbol == ";":
            yield from [replace(item, end=token.start())] * bool(item.names)
            item = Item(source, position)
        elif symbol == "=":
            item.has_value = True
        elif symbol == ":" and not (item.before_colon or item.has_value):
            item.before_colon = len(item.names)
    yield from [replace(item, end=len(source))] * bool(item.names)


def reachable(start: Iterable[str], neighbours: Mapping[str, Iterable[str]]) -> set[str]:
    found = set(start)
    for name in (pending := list(found)):
        pending += (new := set(neighbours.get(name, ())) - found)
        found |= new
    return found


def dependents(names: Iterable[str], items: Iterable[Item]) -> set[str]:
    """The names, and all whose declarations mention one of them, directly or not."""
    users = defaultdict(list)
    for item in items:
        for name in set(item.names) if item.declares else ():
            users[name].append(item.declares)
    return reachable(names, users)
