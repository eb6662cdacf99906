"""Editions of a problem set, so that a class is graded against the set that it was given.

An edition is a set's questions, its answers' names and its data. Mending a test, a question's
points or its wording leaves the edition as it is. `course/editions/SET/EDITION/` holds the master
and the data of each edition that was released or graded.
"""

import ast
import hashlib
import itertools
import operator
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from knotwork import content
from knotwork.course import Course
from knotwork.course.rules import Limits
from knotwork.files import fingerprint, write_whole
from knotwork.problemset.model import TEST_ROLES, Cell, ProblemSet, Question
from knotwork.problemset.regions import SOLUTION

FROZEN = "frozen.txt"
"""With this file in its folder, an edition takes no corrections from `solutions/`."""

# Not an option's value, as in aspect="auto".
_QUOTED_NAME = re.compile(r"""(?<!\w=)["'/]([^"'/\n]+?)(?:\.csv)?(?=["'])""")
# Under a new title, a statement that keeps fewer of its words than this is another question. No
# two of the course's own statements share more than 0.4.
_SAME_WORDING = 0.5


def edition_id(master: ProblemSet) -> str:
    """The edition's name, which its exercise carries."""
    questions = [(question.id, sorted(question.names)) for question in master.questions]
    given = (cell for cell in master.cells if cell.role in ("setup", "figure"))
    return fingerprint([questions, _data_digests(master, given)])[:8]


def tests_fingerprint(master: ProblemSet, limits: Limits) -> str:
    """Changes with whatever decides a mark: set-up, tests, points, data and limits."""
    cells = [cell for cell in master.cells if cell.role in ("setup", *TEST_ROLES)]
    points = {id: cell.points for id, cell in master.graded_cells.items()}
    code = [_without_comments(cell.source) for cell in cells]
    return fingerprint(
        [edition_id(master), code, points, _data_digests(master, cells), asdict(limits)]
    )


def _without_comments(source: str) -> str:
    try:
        return ast.unparse(ast.parse(source))
    except SyntaxError:
        return source


def _data_digests(master: ProblemSet, cells: Iterable[Cell]) -> dict[str, str]:
    """A digest of each data set that these cells name, whatever its line ends."""
    return {
        path.name: hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for path in _data_files(master, cells)
    }


def _data_files(master: ProblemSet, cells: Iterable[Cell]) -> list[Path]:
    names = {name for cell in cells if cell.is_code for name in _QUOTED_NAME.findall(cell.source)}
    return [path for name, path in content.data_sets(master.data).items() if name in names]


def is_same_question(one: Question, other: Question) -> bool:
    """Whether they differ by no more than a correction, such as a reworded sentence."""
    words = [set(re.findall(r"\w+", each.statement.source.casefold())) for each in (one, other)]
    shared = len(words[0] & words[1]) / len(words[0] | words[1])
    is_alike = one.title == other.title or shared >= _SAME_WORDING
    return is_alike and (one.id, set(one.names)) == (other.id, set(other.names))


def _asks_anew(one: Question, other: Question) -> bool:
    """Whether its words, its solution and its tests all changed. A correction spares one."""

    def parts(question: Question) -> tuple[object, ...]:
        tests = [_without_comments(test.source) for test in question.tests]
        wording = question.statement.source.split("\n", 1)[1:]  # the heading holds the points
        return wording, _without_comments(question.answer.source), tests

    are_solved = all(SOLUTION.texts(each.answer.source) for each in (one, other))
    return are_solved and all(map(operator.ne, parts(one), parts(other)))


def is_same_edition(one: ProblemSet, other: ProblemSet) -> bool:
    return edition_id(one) == edition_id(other) and all(
        is_same_question(*pair) and not _asks_anew(*pair)
        for pair in zip(one.questions, other.questions, strict=True)
    )


def kept_editions(course: Course, name: str) -> dict[str, ProblemSet]:
    """The editions in the class's records, by their folders' names."""
    return {
        path.parent.name: replace(ProblemSet.read(path), name=name, data=path.with_name("data"))
        for path in sorted((course.editions / name).glob("[!.]*/[!.]*.ipynb"))
    }


def editions(course: Course, name: str) -> dict[str, ProblemSet]:
    """The master to grade each edition by: the kept one, or its correction in `solutions/`."""
    found = kept_editions(course, name)
    if found and name not in course.masters():
        return found
    current = ProblemSet.read(course.master(name))
    edition = name_among(found, current)
    is_frozen = (course.editions / name / edition / FROZEN).exists()
    return found if is_frozen and edition in found else found | {edition: current}


def name_among(kept: dict[str, ProblemSet], master: ProblemSet) -> str:
    """The name of the kept edition that `master` is, or else a new one."""
    id = edition_id(master)
    names = itertools.chain([id], (f"{id}-{number}" for number in itertools.count(2)))
    same = (edition for edition, each in kept.items() if is_same_edition(each, master))
    return next(same, None) or next(name for name in names if name not in kept)


def keep(course: Course, edition: str, master: ProblemSet, text: bytes | None = None) -> None:
    """Copy the master, or this `text` of it, and its data into the class's records."""
    folder = course.editions / master.name / edition
    for path in _data_files(master, master.cells):
        write_whole(folder / "data" / path.name, path.read_bytes())
    # The first name stays, since the exchange knows the notebook by it.
    copy = next(folder.glob("[!.]*.ipynb"), folder / master.path.name)
    write_whole(copy, text or master.path.read_bytes())


def keep_released(course: Course, name: str) -> None:
    """Keep the edition in `solutions/`, which students are about to be given."""
    for edition, master in editions(course, name).items():
        if master.path == course.master(name):
            keep(course, edition, master)
