"""Small notebooks for the intake, with a stand-in for recognizing a problem set."""

import json
from types import SimpleNamespace

from knotwork.lms.choice import read_work
from knotwork.lms.download import open_download


def notebook(answer="x = 1", *, title="ps01", extra=(), **cell):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": title}]
    for source in (answer, *extra):
        lines = source.splitlines(keepends=True)
        cells.append({"cell_type": "code", "metadata": {}, "source": lines, "outputs": [], **cell})
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=1, ensure_ascii=False).encode()


SOLVED, BLANK = notebook(), notebook("x = ...")


class Recogniser:
    def objection(self, parsed):
        title, _ = (cell["source"] for cell in parsed["cells"][:2])
        return "" if title == "ps01" else f"is problem set {title}, not ps01"

    def answers(self, parsed):
        answer = parsed["cells"][1]["source"]
        return {} if answer == "x = ..." else {"q1": answer}


def take(path):
    """The download, and each student's last attempt with its files read."""
    with open_download(path, "ps01") as download:
        taken = {}
        for *_, (upload, entries) in download.attempts:
            work = read_work(entries, Recogniser())
            status = (
                "ok" if work.notebook else "needs-review" if work.needs_choice else "unreadable"
            )
            facts = vars(upload) | vars(work) | {"digest": work.digest, "status": status}
            taken[upload.student] = SimpleNamespace(upload=upload, **facts)
        return download, taken
