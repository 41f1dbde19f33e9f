"""Boxes whose place in one dimension is fixed need to be kept apart only in the others, where they meet in that one.

For rectangles this leaves tasks on a line, which filter far more strongly.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from operator import itemgetter

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import And, Expression
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.search.presolve.draft import Draft

MOST_REPEATS = 10  # of a box on average


def split_boxes(draft: Draft) -> None:
    draft.rewrite(lambda condition: _split(draft, condition) if type(condition) is NoOverlap else condition)


def _split(draft: Draft, whole: NoOverlap) -> Expression:
    for axis in range(whole.dimensions if whole.dimensions > 1 else 0):
        starts, lengths = (
            [bounds(box[axis], draft.domains.narrowed) for box in each] for each in (whole.starts, whole.lengths)
        )
        if all(least == greatest for least, greatest in starts + lengths) and min(lengths)[0] > 0:
            spans = [(start, start + length) for (start, _), (length, _) in zip(starts, lengths, strict=True)]
            sets, room = [], MOST_REPEATS * len(spans)
            for boxes in _meeting(spans):
                sets.append(boxes)
                if (room := room - len(boxes)) < 0:
                    break
            else:
                return And(*(_without_axis(whole, axis, boxes) for boxes in sets))
    return whole


def _meeting(spans: list[tuple[int, int]]) -> Iterator[list[int]]:
    """The largest sets of spans that share a point. Every span is in one."""
    running: list[tuple[int, int]] = []  # a heap of ends, each with its span's number
    for number, (start, end) in sorted(enumerate(spans), key=itemgetter(1)):
        if running and running[0][0] <= start:
            yield sorted(each for _, each in running)
        while running and running[0][0] <= start:
            heappop(running)
        heappush(running, (end, number))
    yield sorted(each for _, each in running)


def _without_axis(whole: NoOverlap, axis: int, boxes: list[int]) -> NoOverlap:
    starts, lengths = (
        tuple(each[box][:axis] + each[box][axis + 1 :] for box in boxes) for each in (whole.starts, whole.lengths)
    )
    return NoOverlap(starts, lengths, whole.strict, whole.present and tuple(whole.present[box] for box in boxes))
