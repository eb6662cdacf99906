"""The parts of a problem set, read from a master or from the exercise made of it."""

import ast
import copy
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from knotwork.errors import KnotworkError

TEST_ROLES = ("visible", "hidden")
ORDER = ("statement", "setup", "figure", "answer", "visible", "hidden", "explanation")
_QUESTION_CELL = re.compile(rf"(q[1-9]\d*)-({'|'.join(ORDER)})")
_STORY_CELL = re.compile(r"intro|outro|note-[\w-]+")
_HEADING = re.compile(r"\s*## (\d+)\. (.+?) \([\d.]+ points?\)")
# As the Create Assignment panel names them, by a cell's "grade" and "solution" metadata.
_NBGRADER_TYPES = {
    (False, False): "Read-only",
    (False, True): "Autograded answer",
    (True, False): "Autograded tests",
    (True, True): "Manually graded answer",
}


@dataclass(frozen=True)
class Cell:
    """A notebook's cell.

    `role` is "story", "setup", what follows the question in the id (such as "visible"), or "added"
    for a cell that a student added.
    """

    id: str
    role: str
    question: str | None
    is_code: bool
    source: str
    points: float = 0.0
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Question:
    """`names` are the answers that its tests declare. A written question has neither."""

    id: str
    title: str
    names: tuple[str, ...]
    statement: Cell
    answer: Cell
    setup: Cell | None = None
    figure: Cell | None = None
    visible: Cell | None = None
    hidden: Cell | None = None
    explanation: Cell | None = None

    @property
    def number(self) -> int:
        return int(self.id[1:])

    @property
    def written(self) -> bool:
        return not self.answer.is_code

    @property
    def tests(self) -> tuple[Cell, ...]:
        return tuple(cell for cell in (self.visible, self.hidden) if cell)

    @property
    def points(self) -> float:
        return self.answer.points if self.written else sum(test.points for test in self.tests)


@dataclass(frozen=True)
class ProblemSet:
    """A master or an exercise. In an exercise, the hidden tests are empty."""

    name: str  # such as "ps01"
    path: Path
    cells: tuple[Cell, ...]
    questions: tuple[Question, ...]
    metadata: Mapping[str, Any] = field(compare=False)
    data: Path | None = None  # where a kept edition has its own data

    @classmethod
    def read(cls, path: Path) -> "ProblemSet":
        try:
            notebook = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise KnotworkError(f"{path} can't be read as a notebook: {error}") from error
        return cls.parse(notebook, path)

    @classmethod
    def parse(cls, notebook: Mapping[str, Any], path: Path) -> "ProblemSet":
        """The set in `notebook`, which is or will be stored at `path`."""
        try:
            cells = tuple(_cell(cell) for cell in notebook["cells"])
            return cls(path.parent.name, path, cells, _questions(cells), notebook["metadata"])
        except (KeyError, TypeError, AttributeError) as error:
            raise KnotworkError(f"{path} is not a well-formed notebook ({error!r}).") from error
        except ValueError as error:
            raise KnotworkError(f"{path} is not a well-formed problem set: {error}.") from error

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)", self.cells[0].source, re.MULTILINE)
        return heading[1].strip() if heading and not self.cells[0].is_code else self.path.stem

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def autograded(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if not question.written)

    @property
    def graded_cells(self) -> dict[str, Cell]:
        """The tests and the written answers, by their ids."""
        return {c.id: c for q in self.questions for c in ((q.answer,) if q.written else q.tests)}

    def question(self, question_id: str) -> Question:
        for question in self.questions:
            if question.id == question_id:
                return question
        raise KnotworkError(f"{self.path} has no question {question_id!r}.")


def fill_answers(notebook: Any, answers: Mapping[str, str]) -> Any:
    """A copy of `notebook` with the given text, by question id, in those answer cells."""
    filled = copy.deepcopy(notebook)
    cells = {cell.get("id"): cell for cell in filled["cells"]}
    for question_id, text in answers.items():
        if f"{question_id}-answer" not in cells:
            raise KnotworkError(f"The notebook has no question {question_id!r}.")
        cells[f"{question_id}-answer"]["source"] = text
    return filled


def declared_names(test: Cell) -> tuple[str, ...]:
    """The parameters of the cell's `@check.test` functions."""
    try:
        statements = ast.parse(test.source).body
    except SyntaxError as error:
        raise ValueError(f"cell {test.id} is not valid Python (line {error.lineno})") from error
    names = (
        parameter.arg
        for node in statements
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(mark).startswith("check.test") for mark in node.decorator_list)
        for parameter in node.args.args
    )
    return tuple(dict.fromkeys(names))


def _cell(cell: Mapping[str, Any]) -> Cell:
    grading = cell["metadata"].get("nbgrader", {})
    cell_id = grading.get("grade_id") or cell.get("id", "")
    source = "".join(cell["source"])
    if cell.get("id") != cell_id:
        raise ValueError(f"cell {cell_id} is new since the last build. Run `knotwork build`")
    if match := _QUESTION_CELL.fullmatch(cell_id):
        question, role = match.groups()
    elif cell_id == "setup" or _STORY_CELL.fullmatch(cell_id):
        question, role = None, "setup" if cell_id == "setup" else "story"
    else:
        raise ValueError(
            f"the cell that starts {source[:40]!r} is no part of a set. Delete it, or give it one "
            f"of the nbgrader ids intro, note-*, outro, setup and qK-{'/'.join(ORDER)}"
        )
    is_code = cell["cell_type"] == "code"
    if role != "answer" and is_code != (role in ("setup", "figure", *TEST_ROLES)):
        raise ValueError(f"cell {cell_id} must be {'Markdown' if is_code else 'code'}")
    graded = role in TEST_ROLES or (role == "answer" and not is_code)
    wanted = graded, role == "answer"
    if (bool(grading.get("grade")), bool(grading.get("solution"))) != wanted:
        raise ValueError(f'cell {cell_id} needs the nbgrader type "{_NBGRADER_TYPES[wanted]}"')
    points = float(grading.get("points", 0)) if graded else 0.0
    return Cell(cell_id, role, question, is_code, source, points, cell["metadata"])


def _questions(cells: tuple[Cell, ...]) -> tuple[Question, ...]:
    ids = [cell.id for cell in cells]
    if repeated := sorted({cell_id for cell_id in ids if ids.count(cell_id) > 1}):
        raise ValueError(f"more than one cell has the id {', '.join(repeated)}")
    owned = [cell for cell in cells if cell.question]
    if not owned:
        raise ValueError("it has no questions")
    in_order = sorted(owned, key=lambda c: (int(str(c.question)[1:]), ORDER.index(c.role)))
    for found, wanted in zip(owned, in_order, strict=True):
        if found != wanted:
            raise ValueError(f"cell {wanted.id} must come before {found.id}")
    parts: dict[str, dict[str, Cell]] = {}
    for cell in owned:
        parts.setdefault(str(cell.question), {})[cell.role] = cell
    return tuple(_question(question_id, roles) for question_id, roles in parts.items())


def _question(question_id: str, roles: dict[str, Cell]) -> Question:
    autograded = "answer" in roles and roles["answer"].is_code
    for role in ("statement", "answer", *(TEST_ROLES if autograded else ())):
        if role not in roles:
            raise ValueError(f"cell {question_id}-{role} is missing")
    heading = _HEADING.match(roles["statement"].source)
    if not heading or heading[1] != question_id[1:]:
        raise ValueError(
            f"cell {question_id}-statement must start '## {question_id[1:]}. Title (N points)'"
        )
    if not autograded:
        if any(role in roles for role in TEST_ROLES):
            raise ValueError(f"{question_id} has a written answer, so it can't have tests")
        return Question(question_id, heading[2], (), **roles)
    names = declared_names(roles["visible"])
    if not names:
        raise ValueError(
            f"cell {question_id}-visible needs a @check.test function whose parameters name "
            "the answers"
        )
    if extra := set(declared_names(roles["hidden"])) - set(names):
        raise ValueError(
            f"cell {question_id}-hidden declares {', '.join(sorted(extra))}, "
            "which the visible test doesn't"
        )
    return Question(question_id, heading[2], names, **roles)
