import csv
import json
import zipfile

import pytest
from typer.testing import CliRunner

from knotwork.cli import app
from support import tiny_course

POINTS = {"q1": 3, "q2": 3, "q3": 2, "q4": 2}


def deserved(notebook):
    """The mark, from the answers' text; none is known while a written answer awaits a person."""
    text = {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}
    if text["q5-answer"] != tiny_course.BLANK["q5"]:
        return ""
    return str(sum(p for q, p in POINTS.items() if tiny_course.RIGHT[q] in text[f"{q}-answer"]))


@pytest.mark.full
def test_a_simulated_class_reaches_canvass_sheet(tmp_path, monkeypatch):
    course = tiny_course.write_course(tmp_path)
    monkeypatch.chdir(course.root)
    for command in (
        "demo class --canvas --no-accidents --students 40",
        "grade ps01 class --unconfined",
        "export ps01 class/gradebook.csv",
    ):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
    with zipfile.ZipFile("class/submissions.zip") as archive:
        expected = [deserved(json.loads(archive.read(name))) for name in archive.namelist()]
    with open("course/results/ps01/gradebook-filled.csv", encoding="utf-8-sig") as file:
        assert [row["ps01 (1001)"] for row in csv.DictReader(file)] == ["12", *expected]
    known = sum(map(bool, expected))
    assert known and f"Filled in {known} of 40 rows" in result.output
