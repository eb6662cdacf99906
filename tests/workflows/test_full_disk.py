"""A disk that is full or read-only is named in one line, and nothing is lost."""

import subprocess
import sys

import pytest

from support.classroom import rows, solved, write_files

# In a mount namespace of its own, with the class's records on a small disk.
SCRIPT = """
mkdir disk && mount -t tmpfs -o size=4m tmpfs disk && cp -r course/course/. disk || exit 77
mount --bind disk course/course
{fault}
for words in "grade ps01 more" "export --all" "archive" "excuse ps01 ann" "mark ps01"; do
    "$0" -m knotwork $words --course course 2>&1 >/dev/null | sed "s/^/$words: /"
done
mount -o remount,rw disk; mount -o remount,bind,rw course/course; rm -f disk/filler
"$0" -m knotwork grade ps01 more --course course >/dev/null && cp -r disk/results done
"""
FAULTS = {
    "full|space": "cat /dev/zero >disk/filler 2>/dev/null",
    "read-only": "mount -o remount,bind,ro course/course",
}


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="it mounts a disk in a namespace")
@pytest.mark.parametrize("cause", FAULTS)
def test_the_cause_is_one_line(course, run, tmp_path, cause):
    run("grade", "ps01", write_files(tmp_path / "class", {"ann.ipynb": solved(q5="So.")}))
    write_files(tmp_path / "more", {"bob.ipynb": solved()})
    command = ["unshare", "-rm", "sh", "-c", SCRIPT.format(fault=FAULTS[cause]), sys.executable]
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("no mount namespace here")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = done.stdout.splitlines()
    assert len(lines) == 5, done.stdout
    assert all(any(word in line.lower() for word in cause.split("|")) for line in lines), lines
    (course.records / "results").rename(tmp_path / "before")
    (tmp_path / "done").rename(course.records / "results")
    assert [row["autograded"] for row in rows(course).values()] == ["8", "8"]
