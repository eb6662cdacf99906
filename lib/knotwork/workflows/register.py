"""Telling nbgrader of the sets that nobody has handed in yet, so that formgrader lists them."""

from collections.abc import Iterable

from knotwork.course.settings import Settings
from knotwork.gradebook.nbgrader_tables import record_notebooks
from knotwork.gradebook.store import graded_sets, open_gradebook, sole_writer
from knotwork.problemset.model import ProblemSet


def register(settings: Settings, masters: Iterable[ProblemSet]) -> None:
    with sole_writer(settings), open_gradebook(settings) as gradebook:
        graded = graded_sets(gradebook)
        for master in masters:
            if master.name not in graded:
                record_notebooks(gradebook, master.name, {master.path.stem: master})
