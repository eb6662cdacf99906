"""One run of one test: its access to the answers, and its record of what went wrong."""

import builtins
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from knotwork.check import codec
from knotwork.check.answering import Message
from knotwork.check.verdict import Cause, Status, Verdict
from knotwork.check.wording import clip, show_argument


class Failed(BaseException):
    """Ends a test whose failure is on record, so catching it changes nothing."""


class BrokenTest(Exception):
    """The test is at fault, not the answer."""


@dataclass
class Examiner:
    """Where a test finds the answers, and where its verdict goes.

    In a `hidden` test the student's code has seen secret inputs, so no text of its making may
    be shown, apart from the `submitted_lines` of its source.
    """

    ask: Callable[[Message], Message]
    publish: Callable[[Verdict], object]
    hidden: bool = False
    submitted_lines: Container[str] = ()
    check_passed: bool = False  # in a hidden test: whether the question's visible check passed


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    result: Any = None

    def __str__(self) -> str:
        shown = [show_argument(value) for value in self.arguments]
        shown += [f"{key}={show_argument(value)}" for key, value in self.keywords.items()]
        return clip(f"{self.name}({', '.join(shown)})", 400)


@dataclass
class Trial:
    examiner: Examiner
    names: Sequence[str] = ()
    calls: list[Call] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)
    failure: Verdict | None = None
    checked_form: bool = False
    checked_value: bool = False

    def fail(
        self, status: Status, message: str, mistake: str | None = None, cause: Cause | None = None
    ) -> NoReturn:
        self.failure = self.failure or Verdict(status, message, mistake, cause=cause)
        raise Failed

    def wrong(self, message: str, mistake: str | None = None) -> None:
        """Fail. A test of several values goes on, so that its message names each wrong one."""
        if self.calls or len(self.values) < 2:
            self.fail(Status.WRONG, message, mistake)
        first = self.failure or Verdict(Status.WRONG, message, mistake)
        lines = dict.fromkeys([*first.message.split("\n"), *message.split("\n")])
        self.failure = replace(first, message="\n".join(lines), mistake=first.mistake or mistake)

    def answer(self, name: str, rules: Message) -> Any:
        """The student's value, or a stand-in for the student's function."""
        reply = self.examiner.ask({"do": "look", "name": name, **rules})
        match reply:
            case {"is": "function"}:
                return lambda *arguments, **keywords: self._call(Call(name, arguments, keywords))
            case {"is": "forbidden", "name": str(used)}:
                is_safe = used in rules["forbid"] or not self.examiner.hidden
                thing = f"`{clip(used, 60)}`" if is_safe else "a ready-made fitter"
                message = f"This one is to be done by hand, without {thing}."
                self.fail(Status.WRONG, message, message)
        self.values[name] = self._received(reply, name, call=None)
        return self.values[name]

    def is_result(self, got: Any) -> bool:
        """Whether `got` comes from a call, and is not itself one of the answers."""
        return bool(self.calls) and not any(value is got for value in self.values.values())

    def call_behind(self, value: Any) -> Call | None:
        """The call that returned `value`, or else the latest."""
        returned = (call for call in reversed(self.calls) if call.result is value)
        return next(returned, self.calls[-1] if self.calls else None)

    def fail_if_nothing_returned(self, call: Call | None) -> None:
        if call and call.result is None:
            self.fail(
                Status.WRONG,
                f"`{call.name}` returned nothing (`None`). Does it end with a `return`? "
                "Printing a result doesn't return it.",
            )

    def _call(self, call: Call) -> Any:
        try:
            arguments = codec.encode((call.arguments, call.keywords))
        except codec.NotPlain as error:
            raise BrokenTest(f"it passes {error} to {call.name}; pass plain data") from error
        reply = self.examiner.ask({"do": "call", "name": call.name, "arguments": arguments})
        result = self._received(reply, call.name, call)
        self.calls.append(Call(call.name, call.arguments, call.keywords, result))
        return result

    def _received(self, reply: Message, name: str, call: Call | None) -> Any:
        hidden = self.examiner.hidden
        match reply:
            case {"is": "missing"}:
                self.fail(
                    Status.NOT_ATTEMPTED,
                    f"`{name}` is not defined. Write your answer under that name and run its cell.",
                )
            case {"is": "error", "family": "NotImplementedError"}:
                self.fail(
                    Status.NOT_ATTEMPTED,
                    f"`{name}`, or a function that it calls, still raises `NotImplementedError`. "
                    "Put your code in place of that line and run the cell.",
                )
            case {"is": "error"}:
                on = " on a hidden case" if hidden and call else ""
                error = error_text(reply, hidden, self.examiner.submitted_lines)
                message = f"`{name}` stopped{on} with {error}"
                if call and not hidden:
                    message += f"\nThe call was:\n    {call}"
                self.fail(Status.CRASHED, message, cause=error_cause(reply))
            case {"is": "stopped", "why": Stop(why, cause)}:
                self.fail(Status.CRASHED, f"`{name}` {why}.", cause=cause)
            case {"is": "not plain", "text": str(thing)}:
                self.fail(
                    Status.WRONG,
                    f"`{name}` {'returned' if call else 'is'} "
                    f"{'another kind of object' if hidden else clip(thing)}, where the question "
                    "asks for plain data: numbers, strings, arrays, tables, or lists of them.",
                )
        try:
            value = codec.decode(reply["value"])
        except Exception:
            self.fail(Status.WRONG, f"`{name}` gave a value that can't be read as plain data.")
        parts = value.values() if isinstance(value, dict) else value
        if value is ... or (
            isinstance(value, tuple | list | dict) and any(p is ... for p in parts)
        ):
            self.fail(
                Status.NOT_ATTEMPTED,
                f"Put your answer in place of the dots in `{name}` and run the cell.",
            )
        return value


@dataclass(frozen=True)
class Stop:
    """Why the grader ended the student's process. No reply from that process can hold one."""

    why: str
    cause: Cause


def error_cause(reply: Message) -> Cause:
    """The cause that `describe_error` reported, from a process that could say anything."""
    return next((cause for cause in Cause if cause == reply.get("cause")), Cause.ERROR)


def error_text(reply: Message, hidden: bool, submitted_lines: Container[str] = ()) -> str:
    """An error that `describe_error` reported, as the end of a sentence."""
    family, line = str(reply.get("family")), clip(str(reply.get("line", "")))
    if hidden:
        is_builtin = family.endswith(("Error", "Exit")) and hasattr(builtins, family)
        error = family if is_builtin else "Exception"
        line = line if line in submitted_lines else ""
    else:
        error = clip(f"{reply.get('type')}: {reply.get('text')}", 300).removesuffix(":")
    error = error.replace("`", "'")
    return f"`{error}`, at this line:\n    {line}" if line else f"`{error}`."
