"""Links between the course's pages, and what becomes of one whose target isn't handed out."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

# Code comes first, so that `table[i](x)` is passed over whole.
_LINK = re.compile(
    r"(?P<fence>`+)(?s:.+?)(?P=fence)"
    r"|(?<![!\\])\[(?P<text>(?:\\.|[^\[\]\\]|\[[^\]]*\])*)\]\((?P<url>[^()\s]+)(?: +\"[^\"]*\")?\)"
    r"|<a [^>]*?href=[\"'](?P<href>[^\"']+)[\"'][^>]*>(?P<inner>.*?)</a>"
)


def relinked(markdown: str, page: str, instead: Callable[[str], str | None]) -> str:
    """`markdown`, which is on `page`, with some links replaced.

    `instead` is given each target's path in the course. It returns None to keep the link, an
    address to point it at, or "" to make it plain text.
    """

    def replace(link: re.Match[str]) -> str:
        url = urlsplit(link["url"] or link["href"] or "")
        if url.scheme or url.netloc or not url.path:
            return link[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(url.path)))
        text, address = link["text"] or link["inner"] or "", instead(target)
        return link[0] if address is None else f"[{text}]({address})" if address else text

    return _LINK.sub(replace, markdown)


def unlinked(markdown: str) -> str:
    """Each link as its words alone."""
    return _LINK.sub(lambda link: link["text"] or link["inner"] or link[0], markdown)


def as_text(text: str) -> str:
    """Markdown that shows `text` as it is, on one line."""
    return re.sub(
        r"[\\`*_\[\]<>|$&#~{}]", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split())
    )
