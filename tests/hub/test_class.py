"""One problem set on a real hub, with an instructor (Ida) and two students, in Chromium."""

import csv
import re
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import psutil
import pytest

from support.browser import chromium
from support.clone import OUTLINE, write_clone, write_lecture
from support.hub import CLONE, PYTHON, choose, installed_hub, run_all
from support.server import obstacle
from support.tiny_course import BLANK, NOTEBOOK, RIGHT, WRONG, master, submission

pytestmark = pytest.mark.full

GRADER = "knotwork-grader"
INBOUND = f"{CLONE}/hub/exchange/knotwork/inbound"
MASTER = f"{CLONE}/solutions/ps01/{NOTEBOOK}"
COURSE_TOML = f"{CLONE}/course/course.toml"
THREE_WEEKS = f"""title = "Stats <151>"
{OUTLINE}
[[week]]
lectures = ["04"]
release = 2999-01-01T00:00:00Z
"""
PAGE = Path(__file__).with_name("student_page.js").read_text("utf-8")
SCRIPT = """<img src="x" onerror="window.ran = 1"><script>window.ran = 1</script>"""
CAP_MB = 700
# Ann's last answer is right only if grading may not list the masters.
CONFINED = f"import glob; robust = 'c' if glob.glob('{CLONE}/solutions/*') else 'b'"
ANSWERS = {
    "ann": {"q3": RIGHT["q3"] + "  # by Ann", "q4": CONFINED, "q5": f"It drags. {SCRIPT}"},
    "bob": {"q3": WRONG["q3"] + "  # by Bob", "q4": RIGHT["q4"]},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the hub's log and screenshots afterwards."""
    return tmp_path_factory.mktemp("hub")


@pytest.fixture(scope="module")
def hub(folder):
    if reason := obstacle():
        pytest.skip(reason)
    course = write_clone(folder / "clone")
    course.outline.write_text(THREE_WEEKS)
    write_lecture(course.lectures / "04-later.ipynb", "kw.load('later')  # SECRET-LATER")
    write_lecture(course.lectures / "05-unlisted.ipynb", "kw.load('unlisted')  # SECRET-UNLISTED")
    for name in ("later", "unlisted", "quiz"):
        (course.root / f"data/{name}.csv").write_text(f"SECRET-{name.upper()}\n1\n")
    links = f"[The set](../exercises/ps01/{NOTEBOOK}), [the quiz](../exercises/quiz/quiz.ipynb), "
    first = nbformat.read(course.lectures / "01-first.ipynb", 4)
    first.cells.append(nbformat.v4.new_markdown_cell(links + "[later](04-later.ipynb)"))
    nbformat.write(first, course.lectures / "01-first.ipynb")
    for place, quiz in ((course.solutions, master()), (course.exercises, submission({}))):
        (setup,) = (cell for cell in quiz.cells if cell.id == "setup")
        setup.source += "\nkw.load('quiz')  # SECRET-QUIZ"
        (place / "quiz").mkdir()
        nbformat.write(quiz, place / "quiz/quiz.ipynb")
    shutil.copytree(course.solutions, course.root / ".git/objects")
    accounts = Path("/etc/passwd").read_bytes()
    with installed_hub(course.root, folder / "hub.log") as hub:
        hub.enrol(staff=["ida", "tom"], students=["ann", "bob"])
        hub.start(f"--Spawner.mem_limit={CAP_MB}M")
        yield hub
    assert Path("/etc/passwd").read_bytes() == accounts
    hub.process.wait(30)
    assert not hub.server.path("/").exists()


@pytest.fixture(scope="module")
def browser(hub):
    with chromium() as page:
        yield page.context.browser


@pytest.fixture(scope="module")
def ida(hub, browser):
    page = hub.log_in(browser, "ida")
    page.get_by_role("row", name="ps01").locator("td.release a").click()
    page.get_by_text("released", exact=True).wait_for()
    return page


@pytest.fixture(scope="module")
def students(hub, browser, ida, folder):
    """Each student's page, once they have handed in."""
    pages = {name: hub.log_in(browser, name) for name in ANSWERS}
    for name, page in pages.items():
        choose(page, "Nbgrader", "Assignment List")
        page.get_by_role("button", name="Fetch", exact=True).click()
        page.locator("#fetched_assignments_list").get_by_text("ps01", exact=True).click()
        page.get_by_text(NOTEBOOK.removesuffix(".ipynb"), exact=True).click()
        solve(page, ANSWERS[name])
        page.screenshot(path=folder / f"{name}-solved.png")
        page.get_by_role("tab", name="Assignments").click()
        page.get_by_role("button", name="Submit", exact=True).click()
        page.get_by_role("button", name="Fetch Feedback").wait_for()
    return pages


def solve(page, answers):
    page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle").wait_for()
    for question, answer in answers.items():
        cell = page.locator(".jp-Cell", has_text=BLANK[question])
        while not cell.is_visible():
            page.keyboard.press("Escape")
            page.keyboard.press("ArrowDown")
        cell.locator(".jp-InputPrompt").click()
        page.keyboard.press("Enter")
        cell.locator(".cm-content").fill(answer)
    run_all(page)
    with page.expect_response(lambda r: r.request.method == "PUT" and NOTEBOOK in r.url):
        page.keyboard.press("Control+s")


def shell(hub, user, *words):
    """Run a command with the settings and folder of that account's JupyterLab."""
    server = min(hub.processes(user), key=lambda process: process.create_time())
    settings = [f"{name}={value}" for name, value in server.environ().items()]
    done = hub.server.run(*settings, *words, user=user, cwd=server.cwd())
    assert done.returncode == 0, done.stdout
    return done.stdout


def type_in_terminal(hub, page, command):
    """Type a command into the graders' JupyterLab, and wait for it to succeed."""
    page.goto(f"{hub.graders}lab")
    page.locator(".jp-LauncherCard", has_text="Terminal").click()
    page.get_by_role("tab", name=GRADER).wait_for()
    # The tab's title can be read, where the terminal's canvas can't.
    page.keyboard.type(f"{command}; printf '\\e]0;exit %s\\a' $?; read\n")
    assert page.get_by_role("tab", name="exit ").inner_text() == "exit 0"


def press(page, button):
    """Press one of formgrader's buttons, and return its report."""
    page.locator(f"td.{button} a").click()
    report = page.locator("#success-modal, #error-modal")
    assert report.get_attribute("id") == "success-modal", report.inner_text()
    return report.text_content()


@pytest.fixture(scope="module")
def marks(hub, ida, students, folder):
    """grades.csv, once Ida has collected, graded, marked and released the feedback."""
    formgrader = f"{hub.graders}formgrader"
    ida.reload()
    press(ida, "collect")
    type_in_terminal(hub, ida, "knotwork grade ps01")
    ida.screenshot(path=folder / "terminal.png")

    ida.goto(f"{formgrader}/gradebook/ps01/{NOTEBOOK.removesuffix('.ipynb')}")
    ida.get_by_role("row").filter(has=ida.locator(".needs-manual-grade .glyphicon")).get_by_text(
        "Submission #"
    ).click()
    ida.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    assert ida.get_by_text("It drags.").count() and not ida.evaluate("window.ran")
    for field, typed in {"#q5-answer": "1.5", "#q5-answer-comment": "Which value?"}.items():
        with ida.expect_response(lambda response: response.request.method == "PUT"):
            ida.fill(field, typed)
            ida.locator(field).blur()
    ida.screenshot(path=folder / "marking.png")

    ida.goto(formgrader)
    ida.locator("td.release-feedback a").wait_for()
    ida.screenshot(path=folder / "formgrader.png")
    press(ida, "release-feedback")
    with hub.server.path(f"{CLONE}/course/results/ps01/grades.csv").open(encoding="utf-8-sig") as f:
        return {row["student"]: row for row in csv.DictReader(f)}


def readable(hub, user, *folders):
    """Every file under `folders` that `user` can read, whether or not they could learn its name."""
    names = hub.server.run("find", *folders, "-type", "f").stdout.splitlines()
    assert names
    script = 'for name; do if [ -r "$name" ]; then echo "$name"; fi; done'
    return hub.server.run("sh", "-c", script, "sh", *names, user=user).stdout.splitlines()


def test_grading_is_confined_and_the_marks_are_right(marks):
    scores = {name: (row["status"], row["score"]) for name, row in marks.items()}
    assert scores == {"ann": ("graded", "5.5"), "bob": ("graded", "2")}


@pytest.mark.parametrize(
    ("name", "own", "other"),
    [("ann", ["5.5 / 12", "by Ann", "Which value?"], "by Bob"), ("bob", ["2 / 12"], "by Ann")],
)
def test_each_student_reads_their_own_feedback(students, marks, folder, name, own, other):
    page = students[name]
    page.get_by_role("button", name="Fetch Feedback").click()
    page.get_by_text("view feedback").click()
    page.screenshot(path=folder / f"{name}-list.png")
    page.locator(".jp-DirListing-item", has_text=".html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe")
    feedback.locator(".headline").wait_for()
    page.screenshot(path=folder / f"{name}-feedback.png")
    text = feedback.locator("body").text_content()
    assert [words for words in own if words not in text] == []
    assert other not in text and "7351" not in text


def test_a_home_has_the_lectures_and_only_what_was_fetched(hub, students):
    home = hub.server.path("/home/ann")
    assert len(list(home.glob("lectures/*.ipynb"))) == 4
    assert [path.name for path in home.glob("exercises/*/*.ipynb")] == [NOTEBOOK]
    assert not list(hub.server.path("/home/tom").glob("lectures"))


@pytest.mark.parametrize(("name", "other"), [("ann", "bob"), ("bob", "ann")])
def test_a_student_cannot_read_the_masters_the_marks_or_the_other(hub, marks, name, other):
    closed = [f"{CLONE}/{part}" for part in ("solutions", ".git", "course", "exercises")]
    closed += [f"{CLONE}/lectures", f"{CLONE}/data"]
    closed += [f"{CLONE}/hub/private", f"{CLONE}/hub/students.csv", f"/home/{other}"]
    closed += [f"{INBOUND}/{path.name}" for path in hub.server.path(INBOUND).glob(f"{other}+*")]
    assert readable(hub, name, *closed) == []
    assert readable(hub, GRADER, MASTER) == [MASTER]
    # Feedback is kept under a name that only its student knows, in a folder that none can list.
    for hidden in ("inbound", "feedback"):
        listing = hub.server.run("ls", f"{CLONE}/hub/exchange/knotwork/{hidden}", user=name)
        assert "Permission denied" in listing.stdout
    search = ["grep", "-rslF", "-e", "7351.0, -4.0", "-e", "names the outlier", CLONE, "/home"]
    assert MASTER in hub.server.run(*search).stdout
    assert hub.server.run(*search, user=name).stdout == ""


def test_kernels_listen_on_no_port(hub, students):
    files = hub.server.path("/home/ann").rglob("kernel-*.json")
    assert {'"transport": "ipc"' in path.read_text() for path in files} == {True}


def test_validate_fails_unfinished_work(students):
    page = students["bob"]
    page.get_by_role("tab", name="Assignments").click()
    page.locator("#fetched_assignments_list").get_by_text("ps01", exact=True).click()
    page.get_by_role("button", name="Validate").click()
    assert "Not attempted" in page.locator(".jp-Dialog").inner_text()
    page.keyboard.press("Escape")


def test_staff_cannot_change_what_root_runs(hub):
    writable = hub.server.run("find", CLONE, "-writable", "-not", "-type", "l", user=GRADER)
    prefixes = ("course", "solutions", "exercises", "data", "lectures")
    prefixes += ("hub/exchange", "hub/released")
    paths = [line for line in writable.stdout.splitlines() if line.startswith(CLONE)]
    assert paths and all(path.startswith(prefixes, len(CLONE) + 1) for path in paths)


@pytest.mark.parametrize(
    "path", ["{graders}formgrader", "{students}/user/ann/lab", "{url}/hub/admin"]
)
def test_a_student_is_turned_away_from_other_servers(hub, students, path):
    with students["bob"].context.new_page() as tab:
        assert tab.goto(path.format_map(vars(hub))).status in (403, 404)


def bobs_page(hub, context):
    """Any page from Bob's server stands for one of his own, since he can replace that server."""
    tab = context.new_page()
    assert tab.goto(f"{hub.students}/user/bob/static/style/index.css").ok
    return tab


def test_a_students_page_cannot_act_as_staff(hub, ida, marks):
    def visit(tab, name, graders):
        worked = tab.evaluate(PAGE, {"graders": graders, "hub": hub.url, "name": name})
        for other in set(ida.context.pages) - {ida, tab}:
            other.close()
        return worked

    with bobs_page(hub, ida.context) as tab:
        for origin in (hub.staff, hub.students, hub.url):
            assert visit(tab, "intruder", f"{origin}/services/knotwork/") == []
    assert not list(hub.server.path(f"{CLONE}/course").glob("*intruder"))
    assert b"intruder" not in hub.server.path(f"{CLONE}/course/gradebook.db").read_bytes()
    # The same script does work from the graders' own origin.
    worked = ["open socket", "read formgrader", "read lab", "write formgrader", "write lab"]
    assert visit(ida, "control", hub.graders) == worked


def test_a_students_link_leads_staff_only_to_the_front_page(hub, ida, students):
    hub.server.run(
        "sh", "-c", 'echo \'open("/tmp/ran", "w")\' > /tmp/nbgrader_config.py', user="bob"
    )
    links = ["formgrader?path=/tmp", "formgrader/manage_submissions/%22;window.ran=1;%22"]
    for link in [*links, f"lab/tree/course/submitted/bob/ps01/{NOTEBOOK}"]:
        with bobs_page(hub, ida.context) as tab:
            tab.evaluate("address => { location = address }", hub.graders + link)
            tab.wait_for_url(f"{hub.graders}formgrader/manage_assignments")
    for link in links:  # as if pasted from an email
        ida.goto(hub.graders + link)
        assert ida.url == f"{hub.graders}formgrader/manage_assignments"
    assert not hub.server.path("/tmp/ran").exists()


def test_staff_have_nothing_on_the_students_origin(hub, ida, browser):
    assert ida.goto(f"{hub.url}/hub/spawn").status == 403
    assert not hub.processes("ida")
    with browser.new_context() as stranger:
        tab = stranger.new_page()
        tab.goto(f"{hub.students}/hub/login")
        assert tab.url == f"{hub.url}/hub/login"
        assert tab.locator(".announcement").inner_text() == "Stats <151>"


def test_no_student_can_take_the_graders_port(hub):
    server = min(hub.processes(GRADER), key=lambda process: process.create_time())
    port = server.environ()["JUPYTERHUB_SERVICE_URL"].rpartition(":")[2]
    listen = f"import socket; socket.create_server(('127.0.0.1', {port}))"
    assert "PermissionError" in hub.server.run(PYTHON, "-c", listen, user="bob").stdout


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def secrets_within_reach(hub):
    search = "grep", "-rshoE", "SECRET-[A-Z]+", CLONE, "/home"
    return set(hub.server.run(*search, user="ann").stdout.split())


def run_cell(page, code):
    """What `code` prints in the kernel of the notebook that is open."""
    cell = page.locator(".jp-CodeCell:visible").first
    cell.locator(".cm-content").fill(f"{code}\nprint('done', {hash(code)})")
    page.keyboard.press("Control+Enter")
    output = cell.locator(".jp-OutputArea", has_text=f"done {hash(code)}")
    return output.inner_text()


@pytest.fixture(scope="module")
def lecture(hub, students):
    """Ann's page, with the first lecture running."""
    page = students["ann"]
    page.goto(f"{hub.students}/user/ann/lab/tree/lectures/01-first.ipynb?reset")
    page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle").wait_for()
    return page


def test_a_week_arrives_on_its_date_and_a_set_when_it_is_released(hub, ida, lecture):
    outline, home = hub.server.path(COURSE_TOML), hub.server.path("/home/ann")
    assert secrets_within_reach(hub) == set()
    assert lecture.locator(".jp-MarkdownOutput a").all_inner_texts() == ["The set"]

    soon = (datetime.now(UTC) + timedelta(seconds=4)).replace(microsecond=0)
    weeks = THREE_WEEKS.replace("2999-01-01T00:00:00Z", soon.isoformat())
    outline.write_text(weeks + 'sets = ["quiz"]')
    eventually((home / "lectures/04-later.ipynb").exists)
    assert (
        hub.server.path(f"{CLONE}/hub/released/data/later.csv").stat().st_mtime >= soon.timestamp()
    )
    assert secrets_within_reach(hub) == {"SECRET-LATER"}

    ida.goto(f"{hub.graders}formgrader")
    ida.get_by_role("row", name="quiz").locator("td.release a").click()
    eventually(hub.server.path(f"{CLONE}/hub/released/data/quiz.csv").exists)
    # In lower case, since JupyterLab may save the output where the search would find it.
    load = "import knotwork as kw; print(str(kw.load('quiz')).lower())"
    assert "secret-quiz" in run_cell(lecture, load)
    assert not (home / "exercises/quiz").exists()
    # Its new link reaches Bob's copy, but not the one that Ann is running.
    bobs = hub.server.path("/home/bob/lectures/01-first.ipynb")
    eventually(lambda: "quiz.ipynb" in bobs.read_text())
    assert [p.name for p in home.glob("lectures/01*") if "04-later" in p.read_text()] == []

    outline.write_text(weeks)
    eventually(lambda: secrets_within_reach(hub) == {"SECRET-LATER"})
    outline.write_text(weeks + 'sets = ["quiz"]')
    eventually(lambda: "SECRET-QUIZ" in secrets_within_reach(hub))


def test_a_mistake_in_the_outline_is_shown_to_staff_and_changes_nothing(hub, ida, lecture, folder):
    outline, before = hub.server.path(COURSE_TOML), secrets_within_reach(hub)
    right = outline.read_text()
    outline.write_text(f'{right}\n[[week]]\nlectures = ["05"]\nrelaese = 2999-01-01')
    eventually(lambda: "relaese" in ida.goto(f"{hub.graders}formgrader").text())
    assert "line 16: a week has no relaese" in ida.get_by_role("alert").inner_text()
    ida.screenshot(path=folder / "mistake.png")
    assert secrets_within_reach(hub) == before
    assert "160" in run_cell(lecture, "import knotwork as kw; print(kw.load('heights'))")
    outline.write_text(right)
    eventually(lambda: ida.goto(f"{hub.graders}formgrader").url.endswith("manage_assignments"))


def test_memory_is_capped_for_each_process_and_for_them_all(hub, lecture):
    one = f"kept = 1234\ntry: bytearray({CAP_MB} << 20)\nexcept MemoryError: print('refused')"
    assert "refused" in run_cell(lecture, one)
    # Either fits alone. They aren't the server's children, just as through SSH.
    hold = f"import time; held = b'x' * ({CAP_MB // 2} << 20); time.sleep(3)"
    both = f'for n in 1 2; do ({PYTHON} -c "{hold}"; echo status $?) & done; wait'
    assert "status 137" in hub.server.run("sh", "-c", both, user="ann").stdout
    assert "1234" in run_cell(lecture, "print(kept)")


def test_a_link_to_a_released_set_fetches_it(hub, lecture):
    hub.server.run("mv", "/home/ann/exercises/ps01", "/home/ann/kept", user="ann")
    lecture.get_by_role("link", name="The set").click()
    lecture.get_by_role("tab", name=NOTEBOOK).wait_for()
    assert "by Ann" not in hub.server.path(f"/home/ann/exercises/ps01/{NOTEBOOK}").read_text()


def test_a_running_lecture_is_brought_up_to_date_once_it_is_shut_down(hub, lecture):
    lecture.get_by_role("tab", name="01-first").click()
    choose(lecture, "Kernel", "Shut Down Kernel")
    copies = hub.server.path("/home/ann/lectures")
    eventually(lambda: any("04-later" in path.read_text() for path in copies.glob("01*")))


def test_only_the_listed_log_in_and_only_with_their_password(hub, browser, folder):
    hub.server.run("sh", "-c", "useradd -m eve && echo eve:her-own-password | chpasswd")
    for login, password in (("eve", "her-own-password"), ("ann", hub.password("bob"))):
        page = hub.log_in(browser, login, password)
        page.locator(".login_error").wait_for()
        assert "/hub/login" in page.url
    page.screenshot(path=folder / "login.png")


def test_a_submission_counts_only_for_its_owner_and_its_real_time(hub, marks):
    shell(hub, "bob", "nbgrader", "submit", "ps01", "--student", "ann")
    backdated = f"{INBOUND}/bob+ps01+2020-01-01 00:00:00.000000 UTC+abc"
    shell(hub, "bob", "cp", "-r", "exercises/ps01", backdated)
    shell(hub, "bob", "mkdir", f"{INBOUND}/bob+ps01+yesterday")
    shell(hub, "bob", "nbgrader", "submit", "ps01")
    latest = max(hub.server.path(INBOUND).glob("bob+ps01+2*")).name
    shell(hub, "bob", "ln", "-s", MASTER, f"{INBOUND}/{latest}/linked.ipynb")

    said = shell(hub, GRADER, "nbgrader", "collect", "ps01")
    for cause in ("was written by bob", "was changed later", "is not named"):
        assert cause in said
    submitted = hub.server.path(f"{CLONE}/course/submitted")
    assert sorted(path.name for path in submitted.iterdir()) == ["ann", "bob"]
    assert "by Ann" in (submitted / "ann/ps01" / NOTEBOOK).read_text()
    assert (submitted / "bob/ps01/timestamp.txt").read_text() in latest
    assert not (submitted / "bob/ps01/linked.ipynb").exists()


def test_a_restart_keeps_work_and_shuts_out_those_who_left(hub, browser, students, marks):
    tom = hub.log_in(browser, "tom")
    tom.locator("td.collect a").first.wait_for()
    for page in students.values():
        page.goto("about:blank")
    password = hub.password("ann")
    hub.stop()
    # A kernel takes a second to notice that its server has gone.
    psutil.wait_procs([*hub.processes("ann"), *hub.processes(GRADER)], timeout=15)
    assert not hub.processes("ann") and not hub.processes(GRADER)

    hub.enrol(staff=["ida"], students=["ann", "root"])
    assert "root is one of this server's own" in hub.server.run(*hub.command()).stdout
    hub.enrol(students=["ann"])
    title = f"{CLONE}/hub/released/title.txt"
    hub.server.path(COURSE_TOML).write_text("[[week")
    hub.server.run("ln", "-sf", f"{CLONE}/hub/private/passwords.csv", title, user=GRADER)
    hub.start()
    with browser.new_context() as stranger:
        assert password not in stranger.new_page().goto(hub.url).text()
    hub.server.path(COURSE_TOML).write_text(THREE_WEEKS)
    assert tom.goto(f"{hub.graders}formgrader").status == 403
    assert students["bob"].goto(f"{hub.url}/hub/spawn").status == 403
    assert not hub.processes("bob")
    students["ann"].goto(f"{hub.url}/hub/spawn")
    eventually(lambda: hub.processes("ann"))
    limits = Path(f"/proc/{hub.processes('ann')[0].pid}/limits")
    eventually(lambda: re.search(rf"Max data size +{2 << 30} +{2 << 30} ", limits.read_text()))
    assert hub.password("ann") == password
    assert "by Bob" in hub.server.path(f"/home/bob/exercises/ps01/{NOTEBOOK}").read_text()


def test_a_new_year_starts_with_an_empty_exchange(hub, marks):
    handed_in = sorted(path.name for path in hub.server.path(INBOUND).iterdir())
    shell(hub, GRADER, "knotwork", "archive", "--new-year")
    (past,) = hub.server.path(INBOUND).parent.iterdir()
    assert sorted(path.name for path in (past / "inbound").iterdir()) == handed_in
    assert readable(hub, "ann", f"{CLONE}/hub/exchange") == []
    shell(hub, GRADER, "nbgrader", "release_assignment", "ps01")
    shell(hub, GRADER, "nbgrader", "collect", "ps01")
    assert not list(hub.server.path(f"{CLONE}/course").glob("submitted/*"))
