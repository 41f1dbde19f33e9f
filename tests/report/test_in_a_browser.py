import pytest

from tests.report.browser import CHROMIUM, chromium, opened
from tests.report.made_up import AWKWARD, awkward, comparison, instance, ran, stopped, sweep

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def column(page, number):
    return page.locator(f"#runs tbody td:nth-child({number})").all_inner_texts()


def test_the_runs_sort_and_filter_offline(browser, tmp_path):
    comparison(*sweep(range(1, 40)), instance(ran("quick", 1e-6), stopped("lean"), n=40)).save(tmp_path / "r.html")
    with opened(browser, tmp_path / "r.html") as page:
        assert page.inner_text("#shown") == "Showing 100 of 119 rows."
        page.click("#more")
        assert len(column(page, 1)) == 119

        page.click("#runs th:has-text('nodes')")
        assert column(page, 4)[:4] == ["3", "6", "9", "18"]
        page.click("#runs th:has-text('nodes')")
        nodes = column(page, 4)
        assert nodes[0] == f"{2 * 3**39:,}"
        assert all(cell.endswith("*") or not cell for cell in nodes[-40:])  # branches are not ranked among assignments

        page.fill("#filter", "N=1 lean")
        assert (column(page, 1), column(page, 2)) == (["m n=1"], ["lean"])
        page.fill("#filter", "timeout")
        assert column(page, 1) == ["m n=40"]
        page.fill("#filter", "(*[")
        assert page.inner_text("#shown") == "Showing 0 of 0 matching rows."


def test_names_stay_text_and_the_page_fits_a_phone(browser, tmp_path):
    awkward().save(tmp_path / "r.html")
    with opened(browser, tmp_path / "r.html") as page:
        assert column(page, 2)[:4] == AWKWARD
        assert set(AWKWARD) <= set(page.locator("svg text").all_text_contents())
        assert page.locator("script").count() == 1
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
