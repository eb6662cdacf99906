"""Every rule that decides a score, as pure functions of what is stored."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from knotwork.course.rules import LatePenalty
from knotwork.files import fingerprint
from knotwork.gradebook.records import GradeStatus, Grading, Mark, Markings, Typed
from knotwork.judge.report import Doubt
from knotwork.lms.system import Upload


@dataclass(frozen=True)
class CellScore:
    """One graded cell. If it is `waiting`, a person has yet to mark it or to confirm it."""

    out_of: float
    auto: float | None
    by_hand: float | None
    extra: float
    waiting: bool

    @property
    def base(self) -> float | None:
        return self.auto if self.by_hand is None else self.by_hand

    @property
    def points(self) -> float | None:
        return None if self.base is None else self.base + self.extra


@dataclass(frozen=True)
class Score:
    """A graded submission's points. A number that isn't known is None, never 0."""

    cells: dict[str, CellScore]
    doubts: tuple[Doubt, ...]  # those that nobody has settled

    @property
    def out_of(self) -> float:
        return sum(cell.out_of for cell in self.cells.values())

    @property
    def status(self) -> GradeStatus:
        if self.doubts:
            return GradeStatus.NEEDS_REVIEW
        is_waiting = any(cell.waiting for cell in self.cells.values())
        return GradeStatus.NEEDS_MANUAL if is_waiting else GradeStatus.GRADED

    @property
    def autograded(self) -> float | None:
        return _total(cell.points for id, cell in self.cells.items() if not _is_written(id))

    @property
    def manual(self) -> float | None:
        return _total(cell.points for id, cell in self.cells.items() if _is_written(id))

    @property
    def uncapped(self) -> float | None:
        is_known = self.status == GradeStatus.GRADED
        return _total([self.autograded, self.manual]) if is_known else None

    @property
    def total(self) -> float | None:
        return None if self.uncapped is None else min(self.uncapped, self.out_of)

    def of(self, question: str) -> dict[str, CellScore]:
        return {id: cell for id, cell in self.cells.items() if _question(id) == question}

    def points(self, question: str) -> float | None:
        return _total(cell.points for cell in self.of(question).values())


def score(grading: Grading, markings: Markings, credited: Collection[str]) -> Score:
    """Combine the judge's points, people's marks and the questions with full credit."""
    cells: dict[str, CellScore] = {}
    doubts: list[Doubt] = []
    for id, most in grading.points.items():
        question, typed = _question(id), markings.cells.get(id, Typed())
        if question in credited:
            cells[id] = CellScore(most, most, None, typed.extra or 0, waiting=False)
            continue
        mark, auto, own = _as_given(grading, id, typed), _auto(grading, id), _doubts(grading, id)
        by_hand = mark.scaled(most) if mark else None
        is_confirmed = not typed.needs_look and question not in grading.credited
        is_in_doubt = bool(own) and (auto is None or (auto < most and not is_confirmed))
        waiting = by_hand is None and (auto is None or is_in_doubt)
        cells[id] = CellScore(most, auto, by_hand, typed.extra or 0, waiting)
        doubts += own if waiting else []
        if mark and not 0 <= mark.points <= mark.out_of:
            text = f"{id} was given {mark.points:g}, and is marked out of {mark.out_of:g}"
            doubts.append(Doubt(question, text))
    return Score(cells, tuple(dict.fromkeys(doubts)))


def carry_over(before: Grading | None, held: Markings, after: Grading) -> tuple[Grading, Markings]:
    """What people's marks become under a new grading, and what formgrader should then show.

    A mark stays for as long as the answer that it marks, and returns if that answer does.
    """
    before = before or after
    shelved, given = dict(before.shelved), {}
    cleared = {q: what for q, what in before.cleared.items() if _is_same(before, after, q)}
    for id in before.points:
        typed = held.cells.get(id, Typed())
        mark = _as_given(before, id, typed)
        if mark or typed.extra is not None:
            shelved[_key(before, id)] = [mark and mark.points, typed.extra, mark and mark.out_of]
        if mark and not _is_same(before, after, _question(id)) and _key(after, id) not in shelved:
            cleared[_question(id)] = f"the mark of {mark.points:g}"
    for question in held.comments.keys() & before.report.answers.keys():
        shelved[_key(before, question)] = held.comments[question]
        if _key(after, question) not in shelved:
            cleared.setdefault(question, "the comment")

    cells = {}
    for id, most in after.points.items():
        points, extra, out_of = shelved.pop(_key(after, id), None) or (None, None, None)
        mark = None if points is None else Mark(points, most if out_of is None else out_of)
        shown = mark.scaled(most) if mark else None
        shown = most if mark and _question(id) in after.credited else shown
        if mark and Mark(shown or 0, most) != mark:
            given[id] = mark, shown
        was_confirmed = (
            not held.cells.get(id, Typed()).needs_look
            and _question(id) not in before.credited
            and (before.digest, before.edition) == (after.digest, after.edition)
            and _auto(before, id) == _auto(after, id)
            and set(_doubts(after, id)) <= set(_doubts(before, id))
        )
        cells[id] = Typed(shown, extra, needs_look=before is after or not was_confirmed)
    comments = {q: shelved.pop(_key(after, q), "") for q in after.report.answers}
    after = replace(after, given=given, cleared=cleared, shelved=shelved)
    return after, Markings(cells, comments, held.flagged)


def lateness(
    upload: Upload, due: datetime | None, rule: LatePenalty | None, points: float, most: float
) -> tuple[bool | None, float | None]:
    """Whether the work was late, and the penalty. Either is None if it can't be known."""
    if due and upload.time:
        late_by = upload.time.astimezone(UTC) - due
        return late_by.total_seconds() > 0, rule.points(late_by, points, most) if rule else 0.0
    may_cost = upload.late or (upload.late is None and due is not None)
    return upload.late, None if rule and may_cost else 0.0


def term_total(finals: Collection[tuple[float, float]]) -> tuple[float, float, float | None]:
    """The total, its maximum and the percentage, from each counted set's mark and maximum."""
    total, out_of = (float(sum(pair[part] for pair in finals)) for part in (0, 1))
    return total, out_of, round(100 * total / out_of, 2) if out_of else None


def _auto(grading: Grading, id: str) -> float | None:
    """The points that need no person."""
    report, question = grading.report, _question(id)
    if not grading.points.get(id):
        return 0.0
    if _is_written(id):
        return None if question in report.answered or _doubts(grading, id) else 0.0
    points = [outcome.points for outcome in report.of(question) if outcome.cell == id]
    return _total(points) if points else None


def _doubts(grading: Grading, id: str) -> list[Doubt]:
    about = (_question(id),) if _is_written(id) else (_question(id), None)
    return [doubt for doubt in grading.report.doubts if doubt.question in about]


def _as_given(grading: Grading, id: str, typed: Typed) -> Mark | None:
    """The mark behind formgrader's number, unless somebody has typed another since."""
    mark, shown = grading.given.get(id, (None, None))
    if typed.mark == shown:
        return mark
    return None if typed.mark is None else Mark(typed.mark, grading.points[id])


def _key(grading: Grading, id: str) -> str:
    """Names a cell's mark, or a question's comment, together with the answer that it is for."""
    answer = grading.report.answers.get(_question(id), "")
    return f"{grading.edition} {id} {fingerprint(answer.strip())[:16]}"


def _is_same(before: Grading, after: Grading, question: str) -> bool:
    return _key(before, question) == _key(after, question)


def _question(id: str) -> str:
    return id.partition("-")[0]


def _is_written(id: str) -> bool:
    return id.endswith("-answer")


def _total(points: Iterable[float | None]) -> float | None:
    points = list(points)
    return None if None in points else round(sum(filter(None, points)), 6)
