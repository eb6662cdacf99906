"""The course's title, for the login page."""

import html
import os
import pwd
from contextlib import suppress

from knotwork_hub.layout import GRADER, TITLE


def login_heading(user: object) -> str:
    """Root reads this where staff may write, so it takes only a file that is the grader's own."""
    with suppress(OSError), open(TITLE, "rb", opener=_without_following) as file:
        if os.fstat(file.fileno()).st_uid == pwd.getpwnam(GRADER).pw_uid:
            return html.escape((file.read(200) or b"").decode(errors="ignore"))
    return ""


def _without_following(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
