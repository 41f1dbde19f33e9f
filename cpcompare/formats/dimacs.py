"""DIMACS graphs, as colouring problems."""

import io
from collections.abc import Iterator
from pathlib import Path

from cpcompare.errors import InputError
from cpcompare.formats.instance_file import Malformed, contents, instance_name
from cpcompare.formats.source import Source
from cpcompare.model import limits
from cpcompare.model.model import Model

Edge = tuple[int, int]


def read_dimacs(path: Path) -> Source:
    def build(k: int) -> Model:
        """Colour a graph's vertices with 1..k so that the two ends of each edge differ."""
        if k < 0:
            raise InputError("k must be 0 or more")
        vertices, edges = _graph(path)
        model = Model()
        colour = model.named_variables([f"colour[{vertex + 1}]" for vertex in range(vertices)], range(1, k + 1))
        model.add((colour[one - 1] != colour[other - 1] for one, other in edges), name="edges")
        model.interchangeable(colour)
        return model

    return Source(instance_name(path), build, path)


def _graph(path: Path) -> tuple[int, list[Edge]]:
    """The number of vertices, and each edge once however often it is listed."""
    size: Edge | None = None
    edges: dict[Edge, None] = {}
    line = listed = 0
    for line, words in _lines(path):
        try:
            match words:
                case ["p", "edge" | "edges" | "col", *numbers] if size is None:
                    size = _pair(numbers)
                    limits.refuse_above(limits.VARIABLES, size[0], "vertices")
                    limits.refuse_above(2 * limits.CONSTRAINTS, size[1], "edge lines")
                case ["e", *numbers] if size:
                    low, high = sorted(_pair(numbers))
                    if low < 1 or high > size[0]:
                        raise InputError(f"the edge {' '.join(numbers)} has an end outside the vertices 1..{size[0]}")
                    edges[low, high] = None
                    listed += 1
                    limits.refuse_above(limits.CONSTRAINTS, len(edges), "edges")
                case _:
                    expected = "`e VERTEX VERTEX`" if size else "`p edge VERTICES EDGES`"
                    raise InputError(f"expected {expected}, not {' '.join(words)!r:.60}")
        except InputError as cause:
            raise Malformed(path, line, cause) from None
    if size is None:
        raise Malformed(path, max(line, 1), "the file has no `p edge VERTICES EDGES` line")
    if size[1] not in (listed, len(edges)):  # some graphs list each edge in both directions
        promise = f"the p line promises {size[1]:,} edges, but the file ends after {listed:,}"
        raise Malformed(path, line, promise + ": is it cut short?" * (listed < size[1]))
    return size[0], list(edges)


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The words of each line that is neither blank nor a comment. A comment may be in any encoding."""
    text = io.TextIOWrapper(io.BytesIO(contents(path)), encoding="utf-8-sig", errors="replace")
    for line, content in enumerate(text, 1):
        if (words := content.lower().split()) and not words[0].startswith("c"):
            yield line, words


def _pair(words: list[str]) -> Edge:
    if len(words) != 2 or not all(word.isdecimal() and len(word) < 100 for word in words):
        raise InputError(f"expected two whole numbers, not {' '.join(words)!r:.60}")
    return int(words[0]), int(words[1])
