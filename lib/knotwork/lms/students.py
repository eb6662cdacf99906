"""A student, and finding one by any of their ids. No other code decides who is who."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

# Surest first. "lms" is the LMS's lasting number, "sis" the institution's student number, and "id"
# a plain roster's number, which could be either.
KINDS = ("lms", "sis", "login", "email", "id")
ANY = "any"  # an id of unknown kind, such as a folder's name
# What a spreadsheet makes of a long number: "0012345", "12,345", "12345.0".
_WHOLE_NUMBER = re.compile(r"(\d{1,3}(?:[,. \xa0\u202f']\d{3})+|\d+)(?:[.,]00?)?")


@dataclass(eq=False)
class Student:
    """`other_ids` holds (kind, id) pairs: former ids and names, ids for one set, and "account"s."""

    name: str
    ids: dict[str, str]
    other_ids: list[tuple[str, str]] = field(default_factory=list)
    enrolled: bool = True

    @property
    def id(self) -> str:
        """The id by which the student is shown all term."""
        kinds = ("login", "id", "lms", "email", "sis")
        known = [self.ids[kind] for kind in kinds if kind in self.ids]
        return known[0] if known else self.other_ids[0][1]

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    def is_misnamed(self, id: tuple[str, str], name: str) -> bool:
        """Whether the LMS that listed this student under `id` has now given it another name."""
        own = [(kind, normal(key)) for kind, key in (*self.ids.items(), *self.other_ids)]
        names = [self.name, *(key for kind, key in self.other_ids if kind == "name")]
        return (id[0], normal(id[1])) in own and not any(_agree(each, name) for each in names)


def _agree(name: str, spelling: str) -> bool:
    """Whether `spelling` is the name in any order, run together, or with a part left out."""
    rest = "".join(_words(spelling, in_order=True))
    for word in sorted(_words(name), key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    return not rest


def whole_number(key: str) -> str | None:
    """The digits of an id that is a number."""
    match = _WHOLE_NUMBER.fullmatch(key)
    return re.sub(r"\D", "", match[1]) if match else None


def normal(key: str, kind: str = ANY) -> str:
    """The same text for every spelling of one id."""
    if kind == "name":
        return " ".join(_words(key))
    if digits := whole_number(key):
        return digits.lstrip("0") or "0"
    return unicodedata.normalize("NFC", key).casefold()


def _words(name: str, in_order: bool = False) -> list[str]:
    """Without accents or punctuation, which the systems drop from files' names."""
    letters = re.sub(r"[^\w\s,]", "", unicodedata.normalize("NFKD", name).casefold())
    words = re.findall(r"[^\W_]+", letters)
    return words if in_order else sorted(words)


class Directory:
    """An index of students by their ids."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._now: dict[tuple[str, str], list[Student]] = defaultdict(list)
        self._other: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            address = student.ids.get("email") or student.ids.get("login", "")
            derived = {"name": student.name, "mailbox": address.rpartition("@")[0]}
            for kind, key in (student.ids | derived).items():
                if key:
                    self._now[kind, normal(key, kind)].append(student)
            for kind, key in student.other_ids:
                self._other[kind, normal(key, kind)].append(student)

    def find(self, key: str, *kinds: str) -> list[Student]:
        """Whoever has this id as one of these kinds; failing that, whoever had it."""
        if kinds == (ANY,):
            return self.find(key, "login") or self.find(key, *KINDS) or self.find(key, "mailbox")
        for index in (self._now, self._other):
            found = [each for kind in kinds for each in index.get((kind, normal(key, kind)), [])]
            if found:
                return list(dict.fromkeys(found))
        return []

    def only(self, ids: Sequence[tuple[str, str]]) -> Student | None:
        """Whom the first of these (kind, id) pairs that fits anyone means, if it fits only one."""
        found = next(filter(None, (self.find(key, kind) for kind, key in ids)), [])
        return found[0] if len(found) == 1 else None
