"""Marking a written answer in a real browser, through `knotwork teach`."""

import time

import pytest

from support import classroom
from support.browser import PATIENCE, chromium, jupyterlab
from support.classroom import add, solved

MARKUP = "<script>window.ran = 1</script>\n\n<img src=x onerror='window.ran = 1'>"


def is_marked(course):
    return classroom.rows(course)["ann"]["status"] == "graded"


@pytest.mark.full
def test_a_mark_made_in_formgrader_reaches_the_results(tmp_path):
    course = classroom.new_course(tmp_path / "copy")
    notebook = solved(
        q5=f"The **outlier** drags it.\n\n{MARKUP}", q4=f'robust = """\n```\n$$\n{MARKUP}"""'
    )
    add(notebook, f"```\n</div>\n```\n{MARKUP}", before="q1-answer", code=False)
    classroom.grade(course, classroom.write_files(tmp_path / "class", {"ann.ipynb": notebook}))
    assert classroom.rows(course)["ann"]["status"] == "needs-manual"

    with jupyterlab("teach", "--course", course.root, home=tmp_path) as server, chromium() as page:
        # Formgrader would fetch MathJax from the web.
        page.route(lambda url: not url.startswith(server.base), lambda route: route.abort())
        page.goto(server.url("lab"))
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Formgrader", exact=True).click()
        page.frame_locator("iframe").get_by_role("link", name="ps01").wait_for()

        page.goto(server.url(f"formgrader/gradebook/ps01/{classroom.STEM}"))
        page.get_by_text("Submission #1").click()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
        text = page.inner_text("body")
        assert "2 points: names the outlier" in text
        assert text.count("<script>window.ran = 1</script>") >= 3
        assert page.evaluate("window.ran") is None

        # Left to itself, formgrader would take this for 15, and store full marks.
        for field, typed in {"#q5-answer": "1,5", "#q5-answer-comment": "Which value?"}.items():
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).press_sequentially(typed)
                page.locator(field).blur()

        deadline = time.monotonic() + PATIENCE
        while "Which value?" not in classroom.page(course, "ann") or not is_marked(course):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        row = classroom.rows(course)["ann"]
        assert (row["status"], row["manual"], row["score"]) == ("graded", "1.5", "9.5")
        page.set_content(classroom.page(course, "ann"))
        assert "9.5 / 12" in page.inner_text(".headline")
        assert page.inner_text("#q5 .comment").strip() == "Which value?"
        assert page.evaluate("window.ran") is None
