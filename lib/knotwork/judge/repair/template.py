"""The cells that a problem set is meant to have, read from its master or its exercise."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from knotwork.problemset.model import TEST_ROLES, Cell, ProblemSet
from knotwork.problemset.regions import SOLUTION

_CODE_STUB = re.compile(r"raise NotImplementedError(\(\))?|[\w, ]+= *\.\.\.|#.*|")
_TEXT_STUB = re.compile(r"\W*(YOUR ANSWER HERE)?\W*")


@dataclass(frozen=True)
class Slot(Cell):
    """One cell of the problem set, with the answers that its question declares."""

    names: frozenset[str] = frozenset()

    @property
    def is_answer(self) -> bool:
        return self.role == "answer"

    @property
    def is_test(self) -> bool:
        return self.role in TEST_ROLES

    @property
    def label(self) -> str:
        return f"question {self.question[1:]}" if self.question else f"the {self.id} cell"

    def is_untouched(self, text: str) -> bool:
        """Whether `text` holds nothing but what the exercise gave in this answer cell."""
        if not self.is_code:
            return all(_TEXT_STUB.fullmatch(line) for line in lines(text))
        given = set(lines(SOLUTION.remove(self.source)))
        return all(
            line in given or _CODE_STUB.fullmatch(line.split("  #")[0].strip())
            for line in lines(text)
        )


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


@lru_cache(maxsize=32)
def slots_of(template: ProblemSet) -> list[Slot]:
    """The cells that students are given, in order, without the hidden tests."""
    names = {question.id: frozenset(question.names) for question in template.questions}
    slots = (
        Slot(**vars(cell), names=names.get(cell.question or "", frozenset()))
        for cell in template.cells
        if cell.role != "explanation"
    )
    return [replace(s, source=s.source.split("\n")[0]) if s.role == "hidden" else s for s in slots]
