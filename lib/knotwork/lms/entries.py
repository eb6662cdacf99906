"""List the files of a folder or a zip without reading them, and refuse what is unsafe."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from knotwork.errors import Unreadable

MB = 2**20
CLASS_ZIP = "submissions.zip"  # alone in a folder, it is the class's work and not a student's


@dataclass(frozen=True)
class Quota:
    files: int
    size: int  # bytes, once unpacked


CLASS_QUOTA = Quota(files=100_000, size=8192 * MB)
STUDENT_QUOTA = Quota(files=500, size=200 * MB)

_LITTER = re.compile(
    r"__MACOSX|__pycache__|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\..*\.partial"
    r"|\.(?:ipynb_checkpoints|virtual_documents|git|gitignore|venv)",
    re.IGNORECASE,
)
_SHEETS = ".csv", ".xls", ".xlsx"
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip's entry
_DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error)
_LINK = "is a link or a device, and only ordinary files are read"


@dataclass(frozen=True, slots=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str = ""
    modified: datetime | None = None  # by the clock of whoever made the zip or the folder

    def read(self) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        try:
            with self.open() as stream:
                # Asking for a known size bounds the memory even if a zip understates it.
                return stream.read(self.size + 1)
        except _DAMAGE as error:
            raise Unreadable(f"can't be read ({error})") from error


@contextmanager
def open_entries(path: Path) -> Iterator[list[Entry]]:
    """The files in a class's folder or zip, or the one file given."""
    if path.is_dir():
        entries = list(islice(_walk(path, ()), CLASS_QUOTA.files + 1))
        _check_count(len(entries), CLASS_QUOTA)
        work = [e.parts for e in entries if not e.parts[-1].lower().endswith(_SHEETS)]
        if work == [(CLASS_ZIP,)] and not (path / CLASS_ZIP).is_symlink():
            with open_zip(path / CLASS_ZIP, CLASS_QUOTA) as entries:
                yield entries
        else:
            yield entries
    elif not path.is_file():
        raise Unreadable("does not exist")
    elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        with open_zip(path, CLASS_QUOTA) as entries:
            yield entries
    else:
        yield [Entry((_disk_name(path.name),), path.stat().st_size, partial(_open, path))]


@contextmanager
def open_zip(source: Path | IO[bytes], quota: Quota) -> Iterator[list[Entry]]:
    """The files in a zip. Only its index is read, so a refusal is quick."""
    try:
        archive = zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise Unreadable(f"is not a zip, or was cut short ({error})") from error
    with archive:
        _check_count(len(archive.infolist()), CLASS_QUOTA)
        entries = [_zip_entry(archive, info) for info in archive.infolist()]
        kept = [
            entry for entry in entries if entry and not any(map(_LITTER.fullmatch, entry.parts))
        ]
        _check_count(len(kept), quota)
        if (size := sum(entry.size for entry in kept)) > quota.size:
            raise Unreadable(
                f"unpacks to {size / MB:,.0f} MB, and the limit is {quota.size // MB:,} MB"
            )
        yield kept


def _check_count(count: int, quota: Quota) -> None:
    if count > quota.files:
        raise Unreadable(f"holds more than the limit of {quota.files:,} files")


def _zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry | None:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        # macOS and Canvas write UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or (parts and _ABSOLUTE.match(name)):
        raise Unreadable(f"holds a path that leads outside it ({name!r})")
    if not parts or name.endswith("/"):
        return None
    refusal = ""
    if stat.S_ISLNK(info.external_attr >> 16):
        refusal = _LINK
    elif info.flag_bits & _ENCRYPTED:
        refusal = "is protected by a password"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        refusal = "is compressed by an unusual method; unzip it first"
    modified = None
    with suppress(ValueError):
        if info.date_time[0] > 1980:  # what a zip holds in place of no date
            modified = datetime(*info.date_time)
    return Entry(parts, info.file_size, partial(archive.open, info), refusal, modified)


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if _LITTER.fullmatch(path.name):
            continue
        parts, opener = (*above, _disk_name(path.name)), partial(_open, path)
        try:
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                yield from _walk(path, parts)
            else:
                refusal = "" if stat.S_ISREG(status.st_mode) else _LINK
                modified = datetime.fromtimestamp(status.st_mtime)
                yield Entry(parts, status.st_size, opener, refusal, modified)
        except OSError as error:
            yield Entry(parts, 0, opener, f"can't be read ({error.strerror})")


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _disk_name(name: str) -> str:
    """The same text on every system, even for a name that isn't valid UTF-8."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
