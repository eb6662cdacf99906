"""The outline's weeks, with the notebooks that they name."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from knotwork.course.folders import Course
from knotwork.course.outline import Outline, Week
from knotwork.course.selection import Selection, everything, lectures_named, number_of, short_name
from knotwork.errors import KnotworkError

_CONFLICT = re.compile(r"(?<!<)<{7} \w")


def refuse_conflicts(text: str, path: Path) -> None:
    if _CONFLICT.search(text):
        raise KnotworkError(
            f"{path} holds git's conflict markers. Keep one version of what stands between "
            "<<<<<<< and >>>>>>>, and delete the markers."
        )


def read_notebook(data: bytes, path: Path) -> dict[str, Any]:
    """The notebook's JSON, with each cell's source as one string."""
    try:
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError) as error:
        refuse_conflicts(data.decode(errors="replace"), path)
        raise KnotworkError(f"{path} is not a valid notebook: {error}") from error
    return notebook


@dataclass(frozen=True)
class About:
    """A notebook's title, and what its metadata says under "knotwork"."""

    title: str
    part: str
    goal: str
    needs: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> "About":
        notebook = read_notebook(path.read_bytes(), path)
        texts = (cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown")
        heading = re.match(r"\s*# +(.+)", next(texts, ""))
        said = notebook["metadata"].get("knotwork", {})
        title = heading[1].strip() if heading else path.stem
        needs = tuple(map(str, said.get("needs", ())))
        return cls(title, said.get("part", ""), said.get("goal", ""), needs)


class Term:
    """Each week's lectures and sets. Every name in the outline has been found, once."""

    def __init__(self, course: Course) -> None:
        self.course, self.outline = course, Outline.of(course)
        self.about = cache(About.read)
        self._whole, self._listed_in = everything(course), dict[Path | str, Week]()
        self.weeks = {week: self._contents(week) for week in self.outline.weeks}

    @property
    def welcome(self) -> list[Path]:
        """The lecture numbered 0, which every student gets unless a week lists it for later."""
        found = lectures_named(self._whole.lectures, "0")[:1]
        return [path for path in found if path not in self._listed_in]

    def week_of(self, notebook: Path | str) -> Week | None:
        """The week that lists a lecture, or the set of that name."""
        return self._listed_in.get(notebook)

    def week_teaching(self, name: str) -> Week | None:
        found = map(self.week_of, lectures_named(self._whole.lectures, name))
        return next(filter(None, found), None)

    def released(self, now: datetime | None = None) -> Selection:
        now = now or datetime.now(UTC)
        weeks = [held for week, held in self.weeks.items() if week.is_released(now)]
        return Selection(
            [*self.welcome, *(path for held in weeks for path in held.lectures)],
            [name for held in weeks for name in held.sets],
            tuple(name for held in weeks for name in held.data),
        )

    def data_with(self, chosen: Selection) -> tuple[str, ...]:
        """The data that is listed in the same weeks as these notebooks."""
        weeks = [*map(self.week_of, chosen.lectures), *map(self.week_of, chosen.sets)]
        return tuple(name for week in weeks if week for name in week.data)

    def parts(self) -> list[tuple[str, list[Week]]]:
        """Runs of weeks, each under the part that its first lecture names."""
        parts: list[tuple[str, list[Week]]] = []
        for week, held in self.weeks.items():
            title = next(filter(None, (self.about(path).part for path in held.lectures)), "")
            if not parts or title not in ("", parts[-1][0]):
                parts.append((title, []))
            parts[-1][1].append(week)
        return parts

    def warnings(self) -> Iterator[str]:
        """Dates that may give a week away early, and lectures needed but not yet taught."""
        if not self.weeks:
            yield "course.toml lists no [[week]], so only the welcome is released."
        for before, week in itertools.pairwise(self.weeks):
            if before.release and not (week.release and week.release >= before.release):
                why = "an earlier release" if week.release else "no release"
                yield f"Week {week.number} has {why}, and so goes out before week {before.number}."
        masters = self.course.masters()
        for week, held in self.weeks.items():
            needs = {f"lecture {short_name(p)}": self.about(p).needs for p in held.lectures}
            for name in held.sets:
                own = lectures_named(self._whole.lectures, str(number_of(name) or ""))
                needs[name] = self.about(masters[name]).needs or tuple(map(short_name, own))
            for what, names in needs.items():
                for name in names:
                    taught = self.week_teaching(name)
                    if not taught or taught.number > week.number:
                        why = f"is in week {taught.number}" if taught else "the course leaves out"
                        yield f"Week {week.number}: {what} needs lecture {name}, which {why}."

    def _contents(self, week: Week) -> Selection:
        data = {path.stem for path in self.course.data_files()}
        if unknown := [name for name in week.data if name not in data]:
            self.outline.refuse(week.number, "data", f"data/ has no {unknown[0]}.csv")
        lectures = [
            self._only(week, "lectures", name, lectures_named(self._whole.lectures, name))
            for name in week.lectures
        ]
        sets = [
            self._only(
                week, "sets", name, [s for s in self._whole.sets if s.lower() == name.lower()]
            )
            for name in week.sets
        ]
        return Selection(lectures, sets, week.data)

    def _only(self, week: Week, key: str, name: str, found: list) -> Any:
        what = f"{key.removesuffix('s')} {name!r}"
        if not found:
            known = self._whole.sets if key == "sets" else map(short_name, self._whole.lectures)
            self.outline.refuse(
                week.number, key, f"there is no {what}. Choose from {', '.join(known)}"
            )
        if len(found) > 1:
            names = " or ".join(Path(each).stem for each in found)
            self.outline.refuse(week.number, key, f"{what} could be {names}. Write the whole name")
        if earlier := self._listed_in.get(found[0]):
            self.outline.refuse(week.number, key, f"{what} is already in week {earlier.number}")
        self._listed_in[found[0]] = week
        return found[0]
