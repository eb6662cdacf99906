"""Pictures that a student pasted into a Markdown cell."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

Pictures = dict[str, dict[str, str]]
"""nbformat's attachments: by name, a media type and the picture in base64."""

LARGEST_MB = 10  # of one cell's pictures together; a phone's photograph is about 4
ATTACHED = re.compile(r"attachment:([0-9a-f]{16}\.[a-z]+)")

# Kinds that hold no script, unlike SVG.
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
# JupyterLab attaches a picture to its cell, and Colab writes it into the text.
_EMBEDDED = re.compile(
    r"!\[[^\]\n]{0,200}\]\(((?:attachment|data):[^)]+)\)"
    r"""|<img\b[^<>]*?src=["']((?:attachment|data):[^"']+)["'][^<>]*>"""
)


def attach_pictures(text: str, attachments: Any) -> tuple[str, Pictures]:
    """Name each picture by its content, so that an answer's text changes when its picture does."""
    pictures: Pictures = {}

    def attach(match: re.Match[str]) -> str:
        scheme, _, rest = (match[1] or match[2]).partition(":")
        with suppress(LookupError, TypeError, ValueError, AttributeError, StopIteration):
            if scheme == "data":
                data = base64.b64decode(rest.partition(",")[2])
            else:
                stored = attachments.get(rest) or attachments[rest.replace("%20", " ")]
                data = base64.b64decode("".join(next(iter(stored.values()))))
            kind = next(kind for start, kind in _SIGNATURES.items() if data.startswith(start))
            held = sum(len(each) * 3 / 4 for one in pictures.values() for each in one.values())
            if held + len(data) <= LARGEST_MB * 2**20:
                name = f"{hashlib.sha256(data).hexdigest()[:16]}.{kind}"
                pictures[name] = {f"image/{kind}": base64.b64encode(data).decode()}
                return f"![picture](attachment:{name})"
        return "![one that is missing, too large or of an unusual kind](unreadable)"

    return _EMBEDDED.sub(attach, text), pictures


def pictures_in(cells: Iterable[Mapping[str, Any]]) -> Pictures:
    return {name: each for cell in cells for name, each in cell.get("attachments", {}).items()}
