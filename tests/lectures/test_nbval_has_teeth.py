"""nbval must notice a wrong number and a broken slider, or its passes mean nothing."""

import subprocess
import sys

import nbformat

from support.ours import COURSE


def test_a_changed_number_and_a_broken_callback_each_fail_their_cell(tmp_path):
    lecture = nbformat.read(COURSE.lectures / "10-bayesian-regularization.ipynb", as_version=4)
    needed = ["setup", "least-squares", "one-mean-code", "by-hand", "explorer"]
    lecture.cells = [cell for cell in lecture.cells if cell.id in needed]
    _, _, number, _, explorer = lecture.cells
    number.source = number.source.replace("6.0, 0.2, 0.6", "6.0, 0.21, 0.6")
    # Only the slider's callback calls this method.
    breakage = "from knotwork.explore.posterior_view import CurveView\ndel CurveView.show\n"
    explorer.source = breakage + explorer.source
    nbformat.write(lecture, tmp_path / "damaged.ipynb")

    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-v"]
    run = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert "2 failed, 3 passed" in run.stdout
    assert "Cell 2: Cell outputs differ" in run.stdout
    assert "Cell 4: Cell execution caused an exception" in run.stdout
