"""The tables of weeks in the syllabus and on the welcome page. Their links start from `course/`."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from knotwork.course.links import as_text
from knotwork.course.outline import Week
from knotwork.course.term import Term

_WEEKS = re.compile(r"(?<=<!-- weeks -->\n).*?(?=<!-- end of weeks -->)", re.DOTALL)
_ROUTES = re.compile(r"\n*<!-- routes -->.*?<!-- end of routes -->", re.DOTALL)
_SET_NUMBER = re.compile(r"^Problem set (\d+): (.)")


class Timetable:
    """Only the sets in `released` show their titles. `due` overrides a set's week's time."""

    def __init__(
        self, term: Term, released: Collection[str], due: Mapping[str, datetime] | None = None
    ) -> None:
        self._term, self._released, self._due = term, released, due or {}
        self._masters = term.course.masters()

    def syllabus(self, text: str, *, routes: bool) -> str:
        """The syllabus with its weeks written afresh. The other `routes` are for instructors."""
        blocks = [self._byline()]
        for title, weeks in self._term.parts():
            blocks += [f"## {as_text(title or 'Week by week')}", self._table(weeks, goals=True)]
        text = _WEEKS.sub(lambda _: "\n" + "\n\n".join(filter(None, blocks)) + "\n\n", text)
        return text if routes else _ROUTES.sub("", text)

    def welcome(self) -> str:
        blocks = (
            "## Week by week",
            self._byline(),
            "The [syllabus](../course/syllabus.md) says what you will learn in each week, and the "
            "[glossary](../course/glossary.md) has every term and symbol.",
            self._table(list(self._term.weeks), goals=False),
        )
        return "\n\n".join(filter(None, blocks))

    def _byline(self) -> str:
        outline, title = self._term.outline, f"**{as_text(self._term.outline.title)}**"
        said = [f"{title} is taught by {as_text(outline.instructor)}."] * bool(outline.instructor)
        said += [f"The course's website is <{outline.url}>."] * bool(outline.url)
        return " ".join(said)

    def _table(self, weeks: list[Week], *, goals: bool) -> str:
        rows = []
        for week in weeks:
            held = self._term.weeks[week]
            due = (self._due.get(name, week.due) for name in held.sets)
            rows.append(
                {
                    "Week": [str(week.number)],
                    "From": [_when(week.release)],
                    "Lecture": [self._lecture(path, goals) for path in held.lectures],
                    "Problem set": list(map(self._set, held.sets)),
                    "Due": list(dict.fromkeys(map(_when, due))),
                }
            )
        titles = [title for title in rows[0] if any(any(r[title]) for r in rows)] if rows else []
        lines = [titles, ["---"] * len(titles)]
        lines += [["<br>".join(row[title]) for title in titles] for row in rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines if line)

    def _lecture(self, path: Path, with_goal: bool) -> str:
        about = self._term.about(path)
        link = self._link(about.title, path)
        if not with_goal:
            return link
        said = [about.goal.rstrip(".").replace("|", r"\|") + "."] * bool(about.goal)
        if needs := [name.lstrip("0") for name in about.needs]:
            said.append(f"It builds on lecture{'s' * (len(needs) > 1)} {', '.join(needs)}.")
        return f"**{link}**" + f"<br>{' '.join(said)}" * bool(said)

    def _set(self, name: str) -> str:
        if name not in self._released:  # an exam's title may give its subject away
            return as_text(name)
        master, course = self._masters[name], self._term.course
        title = _SET_NUMBER.sub(lambda m: f"{m[1]}. {m[2].upper()}", self._term.about(master).title)
        return self._link(title, course.exercises / master.relative_to(course.solutions))

    def _link(self, title: str, path: Path) -> str:
        place = path.relative_to(self._term.course.root).as_posix()
        return "[{}](../{})".format(title.replace("|", r"\|"), quote(place))


def _when(time: datetime | None) -> str:
    if time is None:
        return ""
    day = f"{time:%a}&nbsp;{time.day}&nbsp;{time:%b}"
    return f"{day}, {time:%H:%M&nbsp;%Z}" if time.hour or time.minute else day
