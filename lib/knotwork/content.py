"""Where the shipped `data/`, `lectures/` and `exercises/` folders are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = _PACKAGE / "_content"

# A clone and a student bundle keep them beside `lib/`; a wheel carries them inside the package.
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1]
# A hub closes the clone's folders to students, and keeps a copy of what they may have.
_ON_HUB = ROOT / "hub" / "released"
if os.path.isdir(_ON_HUB) and not os.access(ROOT / "data", os.R_OK):
    ROOT = _ON_HUB
DATA = ROOT / "data"

edition_data: Path | None = None
"""While an edition of a problem set is graded, the folder that holds its own data."""


def data_sets(preferred: Path | None) -> dict[str, Path]:
    """Each data set's file by its name, from the `preferred` folder if that has it."""
    folders = filter(None, (DATA, preferred))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.csv"))}
