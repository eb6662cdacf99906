"""The errors that the command line shows as one plain message."""


class KnotworkError(Exception):
    """A problem that the user can put right; its text names the cause and the fix."""


class Unreadable(KnotworkError):
    """A file that can't be used. The text is the cause, worded to follow the file's name."""
