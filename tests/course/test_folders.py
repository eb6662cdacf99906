import pytest

from knotwork.course import Course


@pytest.mark.parametrize("stray", ["scratch", "Untitled", "ps01-line-Copy1", "ps01-line2"])
def test_a_stray_notebook_does_not_displace_the_master(tmp_path, stray):
    folder = tmp_path / "solutions" / "ps01"
    folder.mkdir(parents=True)
    for name in ("ps01-line", stray):
        (folder / f"{name}.ipynb").touch()
    assert Course(tmp_path).masters() == {"ps01": folder / "ps01-line.ipynb"}
