"""FlatZinc's literals, names and annotations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from string import ascii_letters, digits
from typing import Any, TypeAlias

from cpcompare.errors import InputError

NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
STRING = r'"(?:[^"\\\n]++|\\.)*+"?'

_COMMENT = re.compile(rf"{STRING}|%[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
_MEMBER = re.compile(r"(?:[^,\[{]++|\{[^{}]*+\}?|\[(?:[^\[\]]++|\[[^\[\]]*+\]?)*+\]?)++")
_INTEGER = re.compile(r"[-+]?(?:([0-9]{1,1000})|0x[0-9A-Fa-f]{1,1000}|0o[0-7]{1,1000})")
_FLOAT = re.compile(r"[-+]?[0-9]++(?:\.[0-9]|[eE][-+]?[0-9])")
_ACCESS = re.compile(rf"({NAME})\s*+\[([^\[\]]*+)\]")
_ANNOTATION = re.compile(rf"\s*+::\s*+({NAME}|{STRING})\s*+")
_NOTHING = "\0"  # stands in an empty array, and in no file
_WITHOUT_WORDS = str.maketrans("", "", f"{ascii_letters}{digits}_-.")
_PART = re.compile(rf"(\[,*+\]|\[{_NOTHING}\]|),")
_LAYOUT = re.compile(rf"(?:\[,*+\]|\[{_NOTHING}\]|)(?:,(?:\[,*+\]|\[{_NOTHING}\]|))*+")
_BRACKET = re.compile(rf"{STRING}|[()]")


class Listed(frozenset[int]):
    """A set of integers that is written member by member."""


Integers: TypeAlias = range | Listed
_FIXED = {int, range, Listed}


class Float:
    """A parameter that is refused only if something uses it."""


class Values(dict[str, Any]):
    """What each text stands for. False and true are 0 and 1, and an array is a list if it holds a variable."""

    def __init__(self) -> None:
        super().__init__(false=0, true=1)

    def __missing__(self, text: str) -> Any:
        if (bare := text.strip()) != text:
            return self[bare]
        if text.startswith("[") and text.endswith("]"):
            return as_array(self.of_list(text[1:-1]))
        if number := _INTEGER.fullmatch(text):
            self[text] = int(text, 10 if number[1] else 0)
            return self[text]
        if _FLOAT.match(text.lstrip("{ ")):
            return Float()
        if text.startswith("{") and text.endswith("}"):
            return Listed(map(self._integer, members(text[1:-1])))
        if text.count("..") == 1:
            low, high = map(self._integer, text.split(".."))
            return range(low, high + 1)
        if access := _ACCESS.fullmatch(text):
            array, index = self[access[1]], self._integer(access[2])
            if isinstance(array, list | tuple) and 1 <= index <= len(array):
                return array[index - 1]
            raise InputError(f"there is no {text!r:.60}")
        raise InputError(f"{text:.60} is not declared" if re.fullmatch(NAME, text) else f"cannot read {text!r:.60}")

    def of_list(self, text: str) -> list[Any]:
        return list(map(self.__getitem__, members(text)))

    def of_lists(self, texts: Sequence[str]) -> list[Sequence[Any] | None]:
        """As `of_list`, a column at a time for those that have one layout. None for any that must be read alone."""
        joined = ";".join(texts).replace(", ", ",").replace("[]", f"[{_NOTHING}]")
        texts, by_layout = joined.split(";"), defaultdict(list)
        for place, layout in enumerate(joined.translate(_WITHOUT_WORDS).split(";")):
            by_layout[layout].append(place)
        found: list[Sequence[Any] | None] = [None] * len(texts)
        for layout, places in by_layout.items():
            if len(places) > layout.count(",") and _LAYOUT.fullmatch(layout):
                with suppress(InputError):
                    for place, row in zip(places, self._rows(layout, map(texts.__getitem__, places)), strict=True):
                        found[place] = row
        return found

    def _rows(self, layout: str, texts: Iterable[str]) -> Iterator[Sequence[Any]]:
        words = f",{','.join(texts)},".replace(",[", ",").replace("],", ",")[1:-1].split(",")
        width = layout.count(",") + 1
        cells = (words[place::width] for place in range(width))
        columns = [self._column(part, cells) for part in _PART.findall(f"{layout},")]
        return zip(*columns, strict=True)

    def _column(self, part: str, cells: Iterator[list[str]]) -> Iterable[Any]:
        if _NOTHING in part:
            if set(words := next(cells)) != {_NOTHING}:
                raise InputError("an empty array stands beside a name")
            return [()] * len(words)
        columns = [list(map(self.__getitem__, next(cells))) for _ in part.split(",")]
        if not part:
            return columns[0]
        kinds, rows = [set(map(type, column)) for column in columns], zip(*columns, strict=True)
        if set().union(*kinds) == {int}:
            return rows
        has_variables = any(len(own) == 1 and not own & _FIXED for own in kinds)
        is_flat = set().union(*kinds).isdisjoint((list, tuple))
        return list(map(list, rows) if has_variables and is_flat else map(as_array, map(list, rows)))

    def _integer(self, text: str) -> int:
        if type(value := self[text]) is not int:
            raise InputError(f"expected an integer, not {text.strip()!r:.60}")
        return value


def as_array(items: list[Any]) -> list[Any] | tuple[Any, ...]:
    kinds = set(map(type, items))
    if list in kinds or tuple in kinds:
        raise InputError("an array cannot hold an array")
    return tuple(items) if kinds <= _FIXED else items


def members(text: str) -> list[str]:
    """What the commas outside brackets set apart."""
    if not (text := text.rstrip().removesuffix(",")):
        return []
    if "[" not in text and "{" not in text:
        return text.split(",")
    if ",".join(found := _MEMBER.findall(text)) != text:
        raise InputError("a comma stands where a value must")
    return found


def without_comments(text: str) -> str:
    """Each line stays where it was, and ends in a line feed."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "%" not in text and "/*" not in text:
        return text
    return _COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " " + "\n" * found[0].count("\n"), text)


def annotations(text: str) -> tuple[dict[str, str], str]:
    """The annotations with which the text begins, each with the text of its arguments, and what follows them."""
    found, position = {}, 0
    while annotation := _ANNOTATION.match(text, position):
        start = annotation.end()
        position = _after_brackets(text, start) if text.startswith("(", start) else start
        found[annotation[1]] = text[start:position][1:-1]
    return found, text[position:].strip()


def _after_brackets(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += (bracket[0] == "(") - (bracket[0] == ")")
        if not depth:
            return bracket.end()
    raise InputError("a bracket in an annotation is never closed")
