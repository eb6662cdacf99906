import functools
import linecache
import textwrap

import numpy as np
import pandas as pd
import pytest

from knotwork import check
from knotwork.check.answering import respond
from knotwork.check.running import examined_by
from knotwork.check.trial import Examiner


def run_cell(namespace, source):
    """As IPython does it: the source can be looked up, and joins the history."""
    name = f"<cell {hash(source):x}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace["_ih"].append(source)
    exec(compile(source, name, "exec"), namespace)


@pytest.fixture
def verdict():
    """Runs an answer cell and then a test `of` its answers, with the given body and `options`."""

    def verdict(cell, body, *, hidden=False, check_passed=False, of="answer", options="", **names):
        namespace = {"__name__": "__main__", "_ih": [], "np": np, "pd": pd, "check": check, **names}
        run_cell(namespace, cell)
        verdicts = []
        lines = {line.strip() for line in cell.splitlines()}
        ask = functools.partial(respond, namespace)
        test = f"@check.test({options})\ndef _({of}):\n{textwrap.indent(body, '    ')}"
        with examined_by(Examiner(ask, verdicts.append, hidden, lines, check_passed)):
            run_cell(namespace, test)
        (only,) = verdicts
        return only

    return verdict
