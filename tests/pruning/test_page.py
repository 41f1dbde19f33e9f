import pytest

from cpcompare.api.tree import tree
from tests.report.browser import CHROMIUM, chromium, opened


@pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium")
def test_subtrees_open_and_close_and_a_node_shows_its_assignment(tmp_path):
    tree("queens", params={"n": 6}).save(tmp_path / "tree.html")
    with chromium() as browser, opened(browser, tmp_path / "tree.html") as page:
        rows = page.locator(".row")
        assert rows.count() == 6
        rows.nth(1).click()
        rows.nth(2).click()
        assert rows.count() == 12
        assert page.locator("aside li").all_inner_texts() == ["col[0] = 1", "col[1] = 0"]
        assert page.inner_text("aside p") == "Pruned by diagonals."
        page.click("text=Open all")
        assert (rows.count(), page.locator(".row.solution").count()) == (894, 4)
        page.click("text=Close all")
        assert rows.count() == 6
