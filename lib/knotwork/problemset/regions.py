"""The marked regions of a master's cells, and what stands in for a solution."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from knotwork.problemset.model import Cell, Question


@dataclass(frozen=True)
class Region:
    begin: str
    end: str

    def replace(self, source: str, stand_in: Callable[[str, str], str]) -> str:
        """Put `stand_in(indent, text)` in place of each region and its two marker lines."""
        return self._pattern.sub(lambda match: stand_in(*match.groups()), source).rstrip()

    def remove(self, source: str) -> str:
        return self.replace(source, lambda indent, text: "")

    def unmark(self, source: str) -> str:
        return self.replace(source, lambda indent, text: text)

    def texts(self, source: str) -> list[str]:
        return [text for _, text in self._pattern.findall(source)]

    @property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(
            rf"^([ \t]*){self.begin}[ \t]*\n(.*?)^[ \t]*{self.end}[ \t]*$\n?",
            re.MULTILINE | re.DOTALL,
        )


SOLUTION = Region("### BEGIN SOLUTION", "### END SOLUTION")
HIDDEN_TESTS = Region("### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS")
MARK_SCHEME = Region("=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ===")


def model_answer(answer: Cell) -> str:
    """A master's answer, without its markers or its mark scheme."""
    return SOLUTION.unmark(MARK_SCHEME.remove(answer.source))


def mark_scheme(answer: Cell) -> str:
    """A written question's model answer and mark scheme, as Markdown."""
    text = SOLUTION.unmark(answer.source)
    return MARK_SCHEME.replace(text, lambda indent, scheme: f"**Mark scheme**\n\n{scheme}")


def blank_answer(question: Question) -> str:
    """The answer cell as a student first sees it. It runs without raising."""
    if question.written:
        return "YOUR ANSWER HERE"
    source = question.answer.source
    given = re.findall(r"^def (\w+)", SOLUTION.remove(source), re.MULTILINE)
    wanted = [name for name in question.names if name not in given]
    still_to_come = SOLUTION.texts(source)

    def stand_in(indent: str, text: str) -> str:
        still_to_come.pop(0)
        if indent:
            return f"{indent}raise NotImplementedError  # replace this line with your code\n"
        later = "".join(still_to_come)
        here = [name for name in wanted if not re.search(rf"^{name} *=", later, re.MULTILINE)]
        wanted[:] = [name for name in wanted if name not in here]
        return "".join(f"{name} = ...  # replace the dots with your answer\n" for name in here)

    return SOLUTION.replace(source, stand_in)
