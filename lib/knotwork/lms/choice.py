"""Reading one attempt's files, and choosing the notebook to grade. A doubt goes to a person."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from knotwork.errors import Unreadable
from knotwork.lms.entries import MB, STUDENT_QUOTA, Entry, Quota, open_zip
from knotwork.lms.folders import SECRET, TIMESTAMP, is_notebook
from knotwork.lms.names import safe_file_names
from knotwork.problemset.notebooks import Notebook, may_be_notebook, other_kind, read_notebook

_MOST_LISTED = 5


class Recogniser(Protocol):
    """Knows the problem set that is being graded."""

    def objection(self, notebook: Notebook) -> str:
        """Why the notebook is not this set, worded to follow its file's name; or ""."""

    def answers(self, notebook: Notebook) -> Mapping[str, str]:
        """The answers that the student changed."""


@dataclass(frozen=True)
class Work:
    """One attempt's files, and the notebook to grade or the reason that there is none."""

    notebook: Notebook | None = field(repr=False)
    note: str = ""
    needs_choice: bool = False  # there is a notebook, but a person must say which
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # under safe names

    @property
    def digest(self) -> str:
        """Changes when the content of any file does, whatever the files are called."""
        work = [data for name, data in self.files.items() if name != TIMESTAMP]
        hashes = sorted(hashlib.sha256(data).digest() for data in work)
        return hashlib.sha256(b"".join(hashes)).hexdigest()


def read_work(entries: list[Entry], recogniser: Recogniser) -> Work:
    # Notebooks come first, so that a heap of data files can't use up their share.
    entries = sorted(entries, key=lambda entry: (not is_notebook(entry), entry.parts))
    found, room = _Files(recogniser), STUDENT_QUOTA.size
    files: dict[str, bytes] = {}
    for name, entry in zip(safe_file_names(e.parts for e in entries), entries, strict=True):
        try:
            if entry.size > room or len(files) == STUDENT_QUOTA.files:
                raise Unreadable(
                    f"is past a student's limit of {STUDENT_QUOTA.size // MB} MB "
                    f"in {STUDENT_QUOTA.files} files, and was not kept"
                )
            files[name] = entry.read()
            room -= entry.size
            if name not in (TIMESTAMP, SECRET):
                found.add(name, files[name])
        except Unreadable as cause:
            found.refuse(name, cause)
    return replace(found.choose(), files=files)


class _Files:
    """A student's files, sorted by what they turn out to be."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._zip_quota = STUDENT_QUOTA
        self._notebooks: dict[str, Notebook] = {}
        self._damaged: list[str] = []  # might have been the notebook to grade
        self._documents: list[str] = []  # might show answers, though not in a form that runs
        self._unrelated: list[str] = []
        self._strays: list[str] = []

    def add(self, name: str, data: bytes, *, inside_zip: bool = False) -> None:
        if name.lower().endswith((".zip", ".ipynb")) and data.startswith(b"PK"):
            if inside_zip:
                raise Unreadable("is a zip within a zip, which is not opened")
            self._add_zip(name, data)
        elif may_be_notebook(name, data):
            self._add_notebook(name, read_notebook(data))
        elif kind := other_kind(data):
            self._documents.append(f"'{name}' is {kind}, not a notebook")
        else:
            self._strays.append(f"'{name}' is not a notebook")

    def refuse(self, name: str, cause: Unreadable) -> None:
        matters = ".ipynb" in name.lower() or name.lower().endswith(".zip")
        (self._damaged if matters else self._unrelated).append(f"'{name}' {cause}")

    def _add_zip(self, name: str, data: bytes) -> None:
        left = self._zip_quota
        with open_zip(io.BytesIO(data), left) as entries:
            size = sum(entry.size for entry in entries)
            self._zip_quota = Quota(left.files - len(entries), left.size - size)
            for entry in entries:
                inner = "/".join((name, *entry.parts))
                try:
                    self.add(inner, entry.read(), inside_zip=True)
                except Unreadable as cause:
                    self.refuse(inner, cause)

    def _add_notebook(self, name: str, notebook: Notebook) -> None:
        try:
            objection = self._recogniser.objection(notebook)
        except Exception as error:  # whatever one notebook holds, the rest must still be graded
            raise Unreadable(f"could not be compared with the problem set ({error!r})") from error
        if objection:
            self._unrelated.append(f"'{name}' {objection}")
        else:
            self._notebooks[name] = notebook

    def choose(self) -> Work:
        notebooks, doubts = self._notebooks, self._damaged + self._documents
        if not notebooks:
            causes = self._damaged + self._unrelated + self._documents or self._strays
            return Work(None, _listed(causes) or "no notebook was handed in")
        # Finding the answers takes a repair, which the usual lone notebook can do without.
        compared = notebooks if len(notebooks) > 1 or doubts else {}
        answers = {name: self._recogniser.answers(each) for name, each in compared.items()}
        answered = [name for name in answers if answers[name]]
        code = {name: _code(each) for name, each in notebooks.items()}
        # Where no answer cell was touched, the work may be in cells that the student added.
        best = max(answered or notebooks, key=lambda name: sum(map(len, code[name])))
        if any((answers[name], code[name]) != (answers[best], code[best]) for name in answered):
            names = _listed([f"'{name}'" for name in answered])
            return Work(None, f"several notebooks hold different answers: {names}", True)
        if not answered and doubts:
            return Work(None, f"'{best}' has no answers, and {_listed(doubts)}", True)
        if self._damaged:
            return Work(
                None, f"'{best}' may not be the latest work: {_listed(self._damaged)}", True
            )
        remarks = [f"'{name}' has no answers" for name in answers if answered and not answers[name]]
        remarks += self._unrelated
        return Work(notebooks[best], f"took '{best}'; {_listed(remarks)}" if remarks else "")


def _code(notebook: Notebook) -> list[str]:
    sources = (cell["source"].strip() for cell in notebook["cells"] if cell["cell_type"] == "code")
    return list(filter(None, sources))


def _listed(items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_LISTED} more"] if len(items) > _MOST_LISTED else []
    return "; ".join(items[:_MOST_LISTED] + more)
