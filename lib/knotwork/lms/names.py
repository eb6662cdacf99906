"""Names of students and files that are safe on every disk."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

FITS_A_FOLDER = re.compile(r"\w[\w.@-]*")
_PLAIN_ID = re.compile(r"[a-z0-9](?:[a-z0-9._@-]{0,62}[a-z0-9])?")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_LONGEST_STEM = 100  # bytes, which leaves room under Windows's limit on a whole path

# A simulated student's login, or an LMS id far above those that an LMS gives out.
SIMULATED_LOGIN = "demo-{:03d}"
SIMULATED_LMS_ID = "99990{:06d}"
_SIMULATED = re.compile(r"demo-\d{3,}(?:@example\.org)?|99990\d{6}")


def is_simulated(student: str) -> bool:
    """Whether `knotwork demo` made this student up."""
    return _SIMULATED.fullmatch(student) is not None


def folder_name(login: str) -> str:
    """The login itself wherever it will do, since nbgrader's exchange goes by it."""
    return login if FITS_A_FOLDER.fullmatch(login) else safe_id(login)


def safe_id(student: str) -> str:
    """A folder name for this student alone, even where letter case is ignored.

    Lower-case logins and numbers stay as they are. Any other id is spelled in ASCII and gains a
    hash of its exact text, so the result never depends on who else is in the class.
    """
    if _PLAIN_ID.fullmatch(student) and not _DEVICE.match(student):
        return student
    spelled = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode().lower()
    readable = "-".join(re.findall(r"[a-z0-9]+", spelled))[:40] or "student"
    return f"{readable}-{hashlib.sha256(student.encode()).hexdigest()[:10]}"


def safe_file_names(paths: Iterable[tuple[str, ...]]) -> Iterator[str]:
    """A different plain file name for each path; folders become part of the name."""
    taken: set[str] = set()
    for parts in paths:
        name = PureWindowsPath(_FORBIDDEN.sub("_", "_".join(parts)).strip(". ") or "file")
        stem = name.stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
        stem = f"_{stem}" if _DEVICE.match(stem) else stem
        suffix = name.suffix[:16].rstrip()
        candidate, copies = stem + suffix, 1
        while candidate.casefold() in taken:
            copies += 1
            candidate = f"{stem}~{copies}{suffix}"
        taken.add(candidate.casefold())
        yield candidate
