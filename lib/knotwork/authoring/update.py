"""Pulling corrections into a clone whose instructor has made changes of their own."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from knotwork.authoring import merge
from knotwork.course import Course
from knotwork.errors import KnotworkError

# .gitattributes says which files each is for. Git's own merge goes by lines, so it would stop at
# every figure that both sides have redrawn, and leave a notebook that can't be opened.
_DRIVERS = {
    "notebook": f"{shlex.quote(Path(sys.executable).as_posix())} -P -m {merge.__name__} %O %A %B",
    "own-file": "true",
    "own-lines": "git merge-file --ours %A %O %B",
}


def update(course: Course, source: Sequence[str]) -> list[str]:
    """Merge from `source`, such as `upstream main`. Returns the files that changed."""

    def git(*arguments: str) -> list[str]:
        command = ["git", "-C", str(course.root), "-c", "core.quotePath=false", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise KnotworkError(f"git said: {done.stderr.strip()}")
        return done.stdout.splitlines()

    if edited := git("diff", "--name-only", "HEAD"):
        raise KnotworkError(
            f"You have changed {', '.join(edited)}. Commit that first, so that nothing can be "
            'lost: git commit -am "Adapt the course"'
        )
    (before,) = git("rev-parse", "HEAD")
    drivers = (part for n, line in _DRIVERS.items() for part in ("-c", f"merge.{n}.driver={line}"))
    try:
        git(*drivers, "pull", "--no-rebase", "--ff", "--no-edit", "--", *source)
    except KnotworkError:
        if not (clashes := git("diff", "--name-only", "--diff-filter=U")):
            raise
        raise KnotworkError(
            f"You and the update changed the same lines of {', '.join(clashes)}. Open each, keep "
            "one version of what stands between <<<<<<< and >>>>>>>, and run `git commit -a`. "
            "Or go back with `git merge --abort`."
        ) from None
    return git("diff", "--name-only", before, "HEAD")
