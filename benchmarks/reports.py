"""How long a report takes to write, how large it is, and how quickly a long one answers in a browser."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.studies import MODEL, fill, query
from benchmarks.timing import Figure, command, race
from cpcompare import compare
from cpcompare.report.numbers import seconds

MB = 1_000_000


def megabytes(size: float) -> str:
    return f"{size / MB:.2f} MB"


def written(what: str, store: Path, most_seconds: float, most_bytes: float = float("inf")) -> Iterator[Figure]:
    page = store.with_suffix(".html")
    (elapsed,) = race(command("report", store, "-o", page), rounds=2)
    detail = f"{page.read_text(encoding='utf-8').count('<svg')} charts"
    yield Figure(f"write {what}", elapsed, at_most=most_seconds, shown_as=seconds, detail=detail)
    yield Figure(f"size of {what}", page.stat().st_size, at_most=most_bytes, shown_as=megabytes)


def in_a_browser(path: Path) -> Iterator[Figure]:
    """Needs chromium and the packages of the tests."""
    try:
        from tests.report.browser import CHROMIUM, chromium, opened
    except ImportError:
        return
    if not CHROMIUM:
        return
    with chromium() as browser, opened(browser, path) as page:
        painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
        actions = {
            "open": lambda: page.reload(),
            "sort": lambda: page.click("#runs th:has-text('time')"),
            "filter": lambda: page.fill("#filter", "") or page.fill("#filter", "n=5 python"),
        }
        for what, action in actions.items():
            (elapsed,) = race(lambda action=action: [action(), page.evaluate(painted)][1], rounds=3)
            yield Figure(f"{what} those rows in Chromium", elapsed, at_most=2, shown_as=seconds)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        typical, large, model = (Path(name, file) for file in ("typical.db", "large.db", "chain.py"))
        compare(["queens", "permutations"], params={"n": "3..7"}, repeats=3, db=typical)
        yield from written("a report of 4 solvers on 10 instances", typical, 5, 2 * MB)

        model.write_text(MODEL)
        fill(large, model, seeds=1000, repeats=1)
        assert query(large, "SELECT count(*) FROM entries") == [(10_000,)]
        yield from written("a report of 10,000 rows", large, 4)
        yield from in_a_browser(large.with_suffix(".html"))
