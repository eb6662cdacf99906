"""Keeping `course/results/` in step with the marks that are typed into formgrader.

`knotwork teach` does this itself. Any other Jupyter server can load this module as an extension.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.nbgrader_tables import Grades
from knotwork.gradebook.store import graded_sets, open_gradebook
from knotwork.reports.publish import refresh

_POLL = 1.5  # seconds
_log = logging.getLogger(__name__)


class Follower:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._published: dict[str, int] = {}
        self.stop = threading.Event()

    def catch_up(self) -> None:
        """Publish each set whose marks are not those that were published last."""
        try:
            settings = Settings.load(self._course)
            with open_gradebook(settings) as gradebook:
                for assignment in graded_sets(gradebook):
                    marks = Grades(gradebook, assignment).fingerprint()
                    if marks == self._published.get(assignment):
                        continue
                    if problems := refresh(gradebook, settings, assignment):
                        _log.warning(*problems)
                    else:
                        self._published[assignment] = marks
        except (KnotworkError, OSError) as error:
            _log.warning("The results are out of date. %s", error)

    def follow(self) -> None:
        """Catch up whenever the gradebook has changed and then been still for a moment."""
        path = Settings.load(self._course).gradebook
        done = seen = None
        while path and not self.stop.wait(_POLL):
            earlier, seen = seen, path.stat().st_mtime_ns if path.is_file() else None
            if seen and seen == earlier != done:
                done = seen
                self.catch_up()


@contextmanager
def following(course: Course) -> Iterator[None]:
    follower = Follower(course)
    thread = threading.Thread(target=follower.follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        follower.stop.set()
        thread.join()
        follower.catch_up()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    follower = Follower(Course.find(Path(server.root_dir)))
    threading.Thread(target=follower.follow, daemon=True).start()
