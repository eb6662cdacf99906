"""`knotwork grade`: take in what is new, grade what changed, and write the results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.progress import Progress

from knotwork.errors import KnotworkError
from knotwork.grading import folders
from knotwork.grading.book.snapshots import changing
from knotwork.judge import CodeCell, code_cells
from knotwork.grading.intake import open_batch
from knotwork.grading.marking import Marking, new_engine
from knotwork.grading.master import Master
from knotwork.grading.pages.class_report import ClassReport
from knotwork.grading.publish import publish
from knotwork.judge.repair import Repaired
from knotwork.grading.results import Standing, standings
from knotwork.course.settings import Settings
from knotwork.grading.term.deadlines import read_deadlines
from knotwork.grading.terminal import printable


@dataclass(frozen=True)
class Change:
    """A student's mark before and after a run."""

    student: str
    before: str
    after: str
    is_replaced: bool  # other work now counts


@dataclass(frozen=True)
class Run:
    """`judged` counts the notebooks that were run; `outdated` names those with newer work."""

    report: ClassReport
    judged: int
    news: list[str]
    outdated: list[str]
    changes: list[Change]
    folder: Path


def grade(
    settings: Settings,
    assignment: str,
    path: Path | None = None,
    *,
    correct: Callable[[Marking], str | None] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Grade what nbgrader collected, and the folder or zip at `path`. `force` runs it all again.

    `correct` makes a correction first, and returns the account that it is for, if only one.
    """
    progress = progress or Progress(disable=True)
    master = Master.read(settings, assignment)
    read_deadlines(settings)  # so that a mistake there is met before the long part
    with changing(settings, f"grade-{assignment}") as gradebook:
        marking = Marking(gradebook, master)
        earlier = standings(gradebook, master, as_last_graded=True) if marking.records.ids() else ()
        before = {
            record.id: _mark(each)
            for each in earlier
            # Work that an interrupted run took in has no earlier mark.
            if (record := each.record) and (record.graded or record.status != "ok")
        }
        _take_in(marking, path, progress)
        if correct and (account := correct(marking)):
            before.setdefault(account, ("missing", ""))
        if not marking.records.ids():
            raise KnotworkError(
                f"Nothing has been handed in for {assignment}. Name its folder or zip, "
                f"or run `nbgrader collect {assignment}` in {settings.course.records} first."
            )
        judged = _judge(marking, force, progress)
        changes = []

        def compare(standing: Standing) -> None:
            old = before.get(standing.record.id) if standing.record else None
            if old and old != (new := _mark(standing)):
                is_replaced = old[1] not in ("", new[1])
                changes.append(Change(str(standing.result), old[0], new[0], is_replaced))

        report = publish(gradebook, master, afresh=force, each=compare)
        folder = settings.results(assignment)
        return Run(report, judged, marking.news, marking.outdated, changes, folder)


def _mark(standing: Standing) -> tuple[str, str]:
    """The mark in words, and which hand-in it is for."""
    result, digest = standing.result, standing.record.digest if standing.record else ""
    if result.score is not None:
        return f"{result.score:g}", digest
    if standing.sheet and result.status != "excused":
        known = sum(mark.points or 0 for mark in standing.sheet.marks.values())
        return f"{known:g} so far", digest
    return result.status, digest


def _take_in(marking: Marking, path: Path | None, progress: Progress) -> None:
    master = marking.master
    for student in folders.collected_students(master):
        marking.take_in_collected(student)
    if path is None or path.resolve() == master.settings.submitted("", "").resolve():
        return
    with open_batch(path, master.assignment, master.recognise) as batch:
        # Taken in, it would count as everyone's latest work, and outrank the right download.
        if cause := batch.sign_of_a_wrong_download():
            raise KnotworkError(
                f"Most of {path} is not work on {master.assignment} (for one, {printable(cause)}), "
                "so none of it was taken in. Is it the right download? If so, give any "
                f"notebook that can be read to `knotwork grade {master.assignment} --student ID`."
            )
        marking.news += [
            f"{name} belongs to no student, and was ignored." for name in batch.ignored
        ]
        for hand_in in progress.track(batch, total=len(batch), description="Taking in"):
            marking.take_in(hand_in, batch.layout)


def _judge(marking: Marking, force: bool, progress: Progress) -> int:
    records, sheets, due = marking.records, marking.marks.read_all(), []
    for record in map(records.__getitem__, records.ids()):
        if record.status != "ok":
            continue
        if not force and marking.is_done(record, sheets.get(record.id)):
            marking.apply_full_credit(record)
        elif not force and (report := marking.reusable_report(record)):
            marking.save(record, marking.repaired(record.id), report)
        else:
            due.append(record.id)
    marking.gradebook.db.commit()
    if not due:
        return 0
    in_hand: dict[str, Repaired] = {}

    def jobs() -> Iterator[tuple[str, list[CodeCell]]]:
        for student in due:
            in_hand[student] = marking.repaired(student)
            yield student, code_cells(in_hand[student].notebook)

    with new_engine(marking.master.settings) as engine:
        reports = engine.grade_many(marking.master.problem_set, jobs())
        for student, report in progress.track(reports, total=len(due), description="Grading"):
            marking.save(records[student], in_hand.pop(student), report)
    return len(due)
