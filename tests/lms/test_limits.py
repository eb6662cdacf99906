import os
import stat
import struct
import tracemalloc
import zipfile

import pytest

from knotwork.errors import KnotworkError
from knotwork.lms import entries
from knotwork.lms.choice import read_work
from knotwork.lms.download import open_download
from support.classroom import write_files, write_zip
from support.hand_ins import SOLVED, Recogniser, notebook, take


def claim_sizes(path, size, count):
    """Make the index of a zip give another unpacked size for its first `count` files."""
    data, at = bytearray(path.read_bytes()), 0
    for _ in range(count):
        at = data.index(b"PK\x01\x02", at + 1)
        struct.pack_into("<I", data, at + 24, size)
    path.write_bytes(data)
    return path


@pytest.fixture
def three(tmp_path):
    return write_zip(tmp_path / "in.zip", {f"{name}.ipynb": SOLVED for name in "abc"})


@pytest.mark.parametrize("name", ["../x.ipynb", "/x.ipynb", "a/../../x", "..\\x", "C:\\x.ipynb"])
def test_a_path_that_leads_outside_refuses_the_archive(tmp_path, name):
    with pytest.raises(KnotworkError, match="leads outside"):
        take(write_zip(tmp_path / "in.zip", {"ann.ipynb": SOLVED, name: SOLVED}))


def test_an_archive_past_the_size_limit_is_refused_from_its_index(three):
    with pytest.raises(KnotworkError, match="limit is 8,192 MB"):
        take(claim_sizes(three, 4_000_000_000, 3))


def test_too_many_files_are_refused(three, tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "CLASS_QUOTA", entries.Quota(files=2, size=10**9))
    for source in (three, write_files(tmp_path / "in", dict.fromkeys("abc", SOLVED))):
        with pytest.raises(KnotworkError, match="limit of 2 files"):
            take(source)


@pytest.mark.parametrize(("size", "cause"), [(10**9, "limit of 200 MB"), (10, "CRC")])
def test_one_huge_or_misdescribed_file_costs_only_its_student(three, size, cause):
    taken = take(claim_sizes(three, size, 1))[1]
    assert [each.status for each in taken.values()] == ["unreadable", "ok", "ok"]
    assert cause in taken["a"].note


def test_a_broken_or_absent_archive_names_the_cause(three):
    three.write_bytes(three.read_bytes()[:100])
    with pytest.raises(KnotworkError, match="in.zip is not a zip, or was cut short"):
        take(three)
    with pytest.raises(KnotworkError, match="does not exist"):
        take(three.with_name("absent"))


def test_a_link_in_a_zip_is_not_read(three):
    link = zipfile.ZipInfo("d.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(three, "a") as archive:
        archive.writestr(link, "a.ipynb")
    taken = take(three)[1]
    assert (taken["d"].files, taken["a"].status) == ({}, "ok")
    assert "is a link" in taken["d"].note


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")
def test_links_and_pipes_in_a_folder_are_not_read(tmp_path):
    master = write_files(tmp_path / "masters", {"ps01.ipynb": SOLVED})
    folder = write_files(tmp_path / "in", {"ann/ps01.ipynb": SOLVED})
    (folder / "bob.ipynb").symlink_to(master / "ps01.ipynb")
    (folder / "cy").symlink_to(master)
    os.mkfifo(folder / "di.ipynb")
    taken = take(folder)[1]
    assert taken.pop("ann").status == "ok"
    assert [(each.files, "is a link" in each.note) for each in taken.values()] == [({}, True)] * 3


def test_only_one_students_files_are_held_at_a_time(tmp_path):
    large = notebook(outputs=["a" * 200_000])
    path = write_zip(tmp_path / "in.zip", {f"s{n}.ipynb": large for n in range(100)})
    tracemalloc.start()
    try:
        with open_download(path, "ps01") as download:
            works = (read_work(files, Recogniser()) for [(_, files)] in download.attempts)
            assert sum(work.notebook is not None for work in works) == 100
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 15 * len(large)
