from functools import partial

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full"):
        return
    slow = [item for item in items if item.get_closest_marker("full")]
    items[:] = [item for item in items if item not in slow]
    config.hook.pytest_deselected(items=slow)


@pytest.fixture
def course(tmp_path):
    """The tiny course, with no class yet."""
    from support import classroom

    return classroom.new_course(tmp_path / "course")


@pytest.fixture
def run(course):
    """Runs a `knotwork` command on that course, and returns what it printed."""
    from support import classroom

    return partial(classroom.knotwork, course)
