"""A tiny NumPy-only course for tests: ps01 has 10 autograded points and 2 written ones.

q1 `centre` (1 visible + 2 hidden), q2 `spread` (1 + 2), q3 the value `middle` (0 + 2),
q4 the choice `robust` (0 + 2), q5 written (2).
"""

import shutil
from pathlib import Path

import nbformat

from knotwork.course import Course
from knotwork.judge.confinement import confinement_problem
from knotwork.problemset.model import ProblemSet, fill_answers

CONFIG = Path(__file__).parents[2] / "course" / "nbgrader_config.py"
NOTEBOOK = "ps01-tiny.ipynb"

RIGHT = {
    "q1": "def centre(x):\n    return np.asarray(x) - np.mean(x)",
    "q2": "def spread(x):\n    return np.sum((x - np.mean(x)) ** 2) / (len(x) - 1)",
    "q3": "middle = np.median(heights)",
    "q4": 'robust = "b"',
    "q5": "One wild value drags the mean but not the median.",
}
WRONG = {
    "q1": "def centre(x):\n    return np.asarray(x) - np.median(x)",
    "q2": "def spread(x):\n    return np.mean((x - np.mean(x)) ** 2)",
    "q3": "middle = np.mean(heights)",
    "q4": 'robust = "a"',
}
_STUB = "    raise NotImplementedError  # replace this line with your code"
BLANK = {
    "q1": f"def centre(x):\n{_STUB}",
    "q2": f"def spread(x):\n{_STUB}",
    "q3": "middle = ...  # replace the dots with your answer",
    "q4": "robust = ...  # replace the dots with your answer",
    "q5": "YOUR ANSWER HERE",
}

_TESTS = {
    "q1": """@check.test
def _(centre):
    x = np.array({})
    check.equal(centre(x), x - x.mean(), mistakes={{"You took off the median.": x - np.median(x)}})
""",
    "q2": """@check.test(forbid=["var", "std"])
def _(spread):
    x = np.array({})
    check.equal(spread(x), x.var(ddof=1), mistakes={{"Divide by n - 1, not n.": x.var()}})
""",
}
_VISIBLE = {
    "q1": _TESTS["q1"].format("[1.0, 2.0, 6.0]"),
    "q2": _TESTS["q2"].format("[1.0, 2.0, 6.0]"),
    "q3": """@check.test
def _(middle):
    check.form(middle, 0.0, mistakes={"That is the mean.": 176.0})
""",
    "q4": '@check.test\ndef _(robust):\n    check.choice(robust, "abc")\n',
}
# 7351 appears nowhere else, so a test can search for it to show that nothing hidden leaked.
_HIDDEN = {
    "q1": _TESTS["q1"].format("[7351.0, -4.0, 0.5, 12.0]"),
    "q2": _TESTS["q2"].format("[7351.0, -4.0, 0.5, 12.0]"),
    "q3": "@check.test\ndef _(middle):\n    check.equal(middle, np.median(heights))\n",
    "q4": """@check.test
def _(robust):
    check.equal(check.choice(robust, "abc"), "b", mistakes={"One value can drag the mean.": "a"})
""",
}
_STATEMENTS = {
    "q1": "## 1. Centre a sample (3 points)\n\nWrite `centre(x)`: x less its mean.",
    "q2": "## 2. The variance by hand (3 points)\n\nWrite `spread(x)`: the sample variance.",
    "q3": "## 3. A typical height (2 points)\n\nSet `middle` to the median of `heights`.",
    "q4": "## 4. Which resists? (2 points)\n\nSet `robust`: (a) mean, (b) median, (c) range.",
    "q5": "## 5. Explain (2 points)\n\nWhy do the mean and the median differ here?",
}
_HINTS = "".join(f"\n\n<details><summary>Hint {n}</summary>Think.</details>" for n in (1, 2))
_SCHEME = "=== BEGIN MARK SCHEME ===\n- 2 points: names the outlier.\n=== END MARK SCHEME ==="
_SAYS = {"q1": "the median", "q2": "n - 1", "q3": "the mean", "q4": "drag the mean"}


def _cell(cell_id, source, *, code=False, points=None):
    solution = cell_id.endswith("-answer")
    grading = {"grade_id": cell_id, "schema_version": 3, "task": False}
    grading |= {"grade": points is not None, "solution": solution, "locked": not solution}
    if points is not None:
        grading["points"] = points
    new = nbformat.v4.new_code_cell if code else nbformat.v4.new_markdown_cell
    return new(source, id=cell_id, metadata={"nbgrader": grading})


def _solution(question):
    if question == "q5":
        return f"### BEGIN SOLUTION\n{RIGHT[question]}\n\n{_SCHEME}\n### END SOLUTION"
    if question in _TESTS:
        signature, body = RIGHT[question].split("\n")
        return f"{signature}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return f"### BEGIN SOLUTION\n{RIGHT[question]}\n### END SOLUTION"


def _notebook(is_master):
    cells = [
        _cell("intro", "# Problem set 1: A tiny sample\n\nFive heights."),
        _cell("setup", "import numpy as np\n\nfrom knotwork import check", code=True),
    ]
    for question, statement in _STATEMENTS.items():
        answer = _solution(question) if is_master else BLANK[question]
        cells.append(_cell(f"{question}-statement", statement + _HINTS))
        if question == "q3":
            heights = "heights = np.array([160.0, 165.0, 170.0, 175.0, 210.0])"
            cells.append(_cell("q3-setup", heights, code=True))
        if question == "q5":
            cells.append(_cell("q5-answer", answer, points=2))
            continue
        visible = f"# Check question {question[1]}\n{_VISIBLE[question]}".strip()
        hidden = f"# Hidden tests of question {question[1]}"
        if is_master:
            hidden += f"\n### BEGIN HIDDEN TESTS\n{_HIDDEN[question]}### END HIDDEN TESTS"
        cells += [
            _cell(f"{question}-answer", answer, code=True),
            _cell(f"{question}-visible", visible, code=True, points=int(question in _TESTS)),
            _cell(f"{question}-hidden", hidden, code=True, points=2),
        ]
        if is_master:
            cells.append(_cell(f"{question}-explanation", "**Solution.** By the definition."))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def master():
    return _notebook(is_master=True)


def problem_set(changes=None):
    """The master, parsed, with `changes` to its cells' text by their ids."""
    notebook = master()
    for cell in notebook.cells:
        cell.source = (changes or {}).get(cell.id, cell.source)
    return ProblemSet.parse(notebook, Path("ps01", NOTEBOOK))


def submission(answers=RIGHT):
    """The exercise with `answers` filled in, by question id; `{}` leaves it untouched."""
    return fill_answers(_notebook(is_master=False), answers)


def _attempts():
    text = "from knotwork.problemset.attempts import right, wrong\n"
    for question, says in _SAYS.items():
        for mark, name, source in (
            (f'right("{question}")', "sound", RIGHT[question] + "  # another way"),
            (f'wrong("{question}", says="{says}")', "mistaken", WRONG[question]),
        ):
            body = source.replace("\n", "\n    ")
            text += f"\n\n@{mark}\ndef {name}_{question}():\n    {body}\n"
    return text


def waive_missing_confinement(course):
    """As an instructor must on macOS and Windows."""
    if confinement_problem():
        with (course.records / CONFIG.name).open("a", encoding="utf-8") as config:
            config.write("\nc.Judge.unconfined = True\n")


def write_course(root):
    """Write the course, with its exercise, under `root`."""
    course = Course(Path(root))
    (course.records / "exchange").mkdir(parents=True)
    shutil.copy(CONFIG, course.records)
    waive_missing_confinement(course)
    course.outline.write_text('[[week]]\nsets = ["ps01"]\n', encoding="utf-8")
    for folder, notebook in ((course.solutions, master()), (course.exercises, submission({}))):
        (folder / "ps01").mkdir(parents=True)
        nbformat.write(notebook, folder / "ps01" / NOTEBOOK)
    (course.solutions / "ps01" / "attempts.py").write_text(_attempts(), encoding="utf-8")
    return course


def locked_code(cell_id, source):
    """A set-up or figure cell to add to the master."""
    return _cell(cell_id, source, code=True)
