"""The student's side of a test: it hands over answers and calls functions, as plain data."""

import builtins
import linecache
import traceback
from typing import Any

from knotwork.check import codec
from knotwork.check.ready_made import ready_made
from knotwork.check.usage import Usage
from knotwork.check.verdict import Cause
from knotwork.check.wording import clip

Message = dict[str, Any]

_CAUSES = {
    NameError: Cause.UNDEFINED,
    SyntaxError: Cause.SYNTAX,
    ImportError: Cause.PACKAGE,
    OSError: Cause.RESOURCE,
    EOFError: Cause.KEYBOARD,
    MemoryError: Cause.LIMIT,
}


def respond(namespace: dict[str, Any], request: Message) -> Message:
    """The reply to a "look" or a "call" request, from the answers in `namespace`."""
    name = request["name"]
    if name not in namespace:
        return {"is": "missing"}
    answer = namespace[name]
    try:
        if request["do"] == "call":
            arguments, keywords = codec.decode(request["arguments"])
            return _value(answer(*arguments, **keywords))
        if request["forbid"] or request["by_hand"]:
            usage = Usage(namespace, given=request["given"])
            usage.follow(name)
            used = next(filter(usage.uses, request["forbid"]), None)
            if used := used or (request["by_hand"] and ready_made(usage, request["allow"])):
                return {"is": "forbidden", "name": used}
        return {"is": "function"} if callable(answer) else _value(answer)
    except (Exception, SystemExit) as error:
        return describe_error(error, namespace)


def _value(value: Any) -> Message:
    try:
        return {"is": "value", "value": codec.encode(value)}
    except codec.NotPlain as error:
        return {"is": "not plain", "text": clip(str(error))}


def describe_error(error: BaseException, namespace: dict[str, Any]) -> Message:
    """An exception, with the last line of the student's own that it passed through."""
    line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number or 0)
    text = str(error)
    if isinstance(error, SyntaxError):
        line, text = line or error.text or "", error.msg
    kinds = [kind for kind in type(error).__mro__ if not kind.__name__.startswith("_")]
    family = next(kind for kind in kinds if vars(builtins).get(kind.__name__) is kind)
    return {
        "is": "error",
        "type": kinds[0].__name__,
        "family": family.__name__,
        "cause": _cause(error),
        "text": clip(text),
        "line": clip(line.strip()),
    }


def _cause(error: BaseException) -> Cause:
    """A library may raise its own kind of error from the one that tells."""
    causes = (
        cause
        for each in (error, error.__cause__)
        for kind, cause in _CAUSES.items()
        if isinstance(each, kind)
    )
    return next(causes, Cause.ERROR)
