import io
import json
import random

import pytest

from support.classroom import write_zip
from support.hand_ins import BLANK, SOLVED, notebook, take

PDF = b"%PDF-1.7 ..."
CONFLICTED = SOLVED.replace(b"[\n", b"[\n<<<<<<< HEAD\n=======\n>>>>>>> mine\n", 1)
OTHER = notebook("x = 2")


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def hand_in(tmp_path, files):
    both = {f"ann/{name}": data for name, data in files.items()} | {"bob/ps01.ipynb": SOLVED}
    ann, bob = take(write_zip(tmp_path / "in.zip", both))[1].values()
    assert bob.status == "ok"
    return ann


@pytest.mark.parametrize(
    "files",
    [
        {"ps01 (1).ipynb": SOLVED},
        {"ps01.ipynb.txt": SOLVED},
        {"ps01.json": SOLVED},
        {"no extension": SOLVED},
        {"ps01.IPYNB": b"\xef\xbb\xbf" + SOLVED},
        {"ps01.ipynb": SOLVED.decode().encode("utf-16")},
        {"ps01.ipynb": SOLVED.replace(b"\n", b"\r\n")},
        {"ps01.ipynb": BLANK, "ps01-2.ipynb": SOLVED},
        {"a.ipynb": SOLVED, "b.ipynb": notebook(execution_count=3)},
        {"ps01.ipynb": SOLVED, "lecture.ipynb": notebook(title="ps02"), "ps01.ipynb.pdf": PDF},
        {"ps01.ipynb": SOLVED, "knotwork.py": b"print(1)", "statsmodels.py": b""},
        {"work.zip": zipped({"w/ps01.ipynb": SOLVED, "w/.ipynb_checkpoints/c.ipynb": OTHER})},
        {"a?.ipynb": BLANK, "A*.ipynb": SOLVED, "nul.txt": b"", "d/" + "é" * 300: b"1"},
    ],
)
def test_the_answered_notebook_is_found_and_every_original_kept(tmp_path, files):
    ann = hand_in(tmp_path, files)
    assert (ann.status, ann.notebook["cells"][1]["source"]) == ("ok", "x = 1")
    for name, data in ann.files.items():
        with (tmp_path / name.lower()).open("xb") as file:
            file.write(data)
    assert sorted(ann.files.values()) == sorted(files.values())


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({"ps01.ipynb": SOLVED[:-40]}, "unreadable", "'ps01.ipynb' is cut short"),
        ({"ps01.ipynb": CONFLICTED}, "unreadable", "git merge conflict, from line 3"),
        ({"ps01.ipynb": b""}, "unreadable", "is empty"),
        ({"ps01.pdf": PDF}, "unreadable", "is a PDF"),
        ({"ps01.ipynb": PDF}, "unreadable", "is a PDF"),
        ({"ps01.ipynb": b"\n<!DOCTYPE html>"}, "unreadable", "is a web page"),
        ({"ps01.ipynb": b"import numpy"}, "unreadable", "such as a script"),
        ({"ps01.py": b"import numpy"}, "unreadable", "'ps01.py' is not a notebook"),
        ({"ps01.ipynb": b"[" * 100_000}, "unreadable", "JSON that no notebook would"),
        ({"ps01.ipynb": b'{"cells": [3]}'}, "unreadable", "cell 1"),
        ({"ps01.ipynb": b'{"cells": []}'}, "unreadable", "could not be compared"),
        ({"ps01.ipynb": notebook(title="ps02")}, "unreadable", "is problem set ps02"),
        ({"w.zip": zipped({"../ps01.ipynb": SOLVED})}, "unreadable", "leads outside"),
        ({"w.zip": zipped({"v.zip": zipped({"a": b""})})}, "unreadable", "zip within a zip"),
        ({"w.zip": zipped({"ps01.ipynb": SOLVED})[:-30]}, "unreadable", "cut short"),
        ({"a.ipynb": SOLVED, "b.ipynb": OTHER}, "needs-review", "'a.ipynb'; 'b.ipynb'"),
        ({"a.ipynb": SOLVED, "b.ipynb": notebook(extra=["x = 3"])}, "needs-review", "several"),
        ({"a.ipynb": BLANK, "b.ipynb": SOLVED[:-40]}, "needs-review", "'a.ipynb' has no answers"),
        ({"a.ipynb": BLANK, "a.pdf": PDF}, "needs-review", "is a PDF"),
        ({"a.ipynb": SOLVED, "b.ipynb": OTHER[:-40]}, "needs-review", "may not be the latest"),
    ],
)
def test_what_cannot_be_graded_is_set_aside_with_the_cause(tmp_path, files, status, cause):
    ann = hand_in(tmp_path, files)
    assert (ann.status, ann.notebook) == (status, None)
    assert cause in ann.note
    assert ann.files == files


def test_an_untouched_notebook_is_graded(tmp_path):
    assert hand_in(tmp_path, {"ps01.ipynb": BLANK, "knotwork.py": b"1"}).status == "ok"


def test_work_in_added_cells_beats_the_untouched_original(tmp_path):
    files = {"a.ipynb": BLANK, "b.ipynb": notebook("x = ...", extra=["x = 1"])}
    assert hand_in(tmp_path, files).notebook["cells"][-1]["source"] == "x = 1"


def test_fifty_megabytes_of_output_are_dropped(tmp_path):
    huge = SOLVED.replace(b'"outputs": []', b'"outputs": [{"text": "%s"}]' % (b"a" * 50_000_000))
    (tmp_path / "ann.ipynb").write_bytes(huge)
    ann = take(tmp_path)[1]["ann"]
    assert ann.files == {"ann.ipynb": huge}
    assert len(json.dumps(ann.notebook)) < 1000


def test_the_digest_follows_content_and_not_names(tmp_path):
    digests = [
        hand_in(tmp_path, files).digest
        for files in ({"a.ipynb": SOLVED}, {"b.ipynb": SOLVED}, {"a.ipynb": OTHER})
    ]
    assert digests[0] == digests[1] != digests[2]


def test_random_damage_never_stops_the_batch_or_passes_without_a_cause(tmp_path):
    rng, files = random.Random(2), {}
    for number in range(400):
        at = rng.randrange(len(SOLVED))
        patch = rng.choice([b"", b"null", b"\xff", b"[]", b'"', b"\\ud800", rng.randbytes(2)])
        files[f"s{number}.ipynb"] = SOLVED[:at] + patch + SOLVED[at + rng.randint(0, 9) :]
    taken = take(write_zip(tmp_path / "in.zip", files))[1].values()
    assert len(taken) == 400
    assert {each.status for each in taken} == {"ok", "unreadable"}
    for each in taken:
        assert bool(each.note) == (each.notebook is None)
        for cell in each.notebook["cells"] if each.notebook else ():
            assert cell["source"].encode().decode() == cell["source"]
