"""The lectures in a real JupyterLab, as a student meets them."""

import pytest

from support.browser import chromium, jupyterlab, open_notebook, run_all
from support.ours import LECTURES

pytestmark = pytest.mark.full
WEEKS = [path.name for path in LECTURES if path.name[:2] != "00"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("student")
    with jupyterlab("lab", home / "my workspace", home=home) as server, chromium() as page:
        page.set_default_timeout(60_000)
        yield page, server


@pytest.fixture
def page(lab, name, tmp_path):
    """The lecture `name` after Run All. It leaves a screenshot, and no tab or kernel."""
    page, server = lab
    open_notebook(page, server, f"lectures/{name}")
    run_all(page, server)
    yield page
    page.screenshot(path=tmp_path / "lecture.png")
    page.keyboard.press("Control+s")
    page.locator(".lm-TabBar-tab.jp-mod-dirty").wait_for(state="detached")
    page.get_by_role("menuitem", name="File", exact=True).click()
    page.locator('.lm-Menu [data-command="filemenu:close-and-cleanup"]').click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.locator(".jp-Notebook").wait_for(state="detached")


def bring_to_rest(page, element):
    """JupyterLab lays cells out as they come into view, which moves the page under the mouse."""
    places = []
    while len(places) < 4 or any(place != places[-1] for place in places[-4:]):
        assert len(places) < 200, "The page keeps moving."
        element.scroll_into_view_if_needed()
        page.wait_for_timeout(100)
        places.append(element.bounding_box())


@pytest.mark.parametrize("name", WEEKS)
def test_dragging_a_slider_changes_the_picture(page, name):
    assert page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count() == 0
    explorer = page.locator(".widget-vbox").first
    picture, track = explorer.locator("img"), explorer.locator(".noUi-base").first
    handle = track.locator(".noUi-handle")
    bring_to_rest(page, explorer)
    before, address = picture.screenshot(), picture.get_attribute("src")

    box = track.bounding_box()
    share = 0.85 if handle.bounding_box()["x"] < box["x"] + box["width"] / 2 else 0.15
    handle.drag_to(track, target_position={"x": share * box["width"], "y": 1}, force=True)
    explorer.locator(f'img:not([src="{address}"])').wait_for()
    bring_to_rest(page, explorer)
    assert picture.screenshot() != before
