"""The pins can be installed without a compiler, on every machine and Python that the docs name."""

import subprocess
import sys
from itertools import product

import pytest

from support.clone import REPOSITORY

pytestmark = pytest.mark.full

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
MACHINES = (
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
    *("x86_64-apple-darwin", "aarch64-apple-darwin"),
    *("x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc"),
)
# PyYAML or statsmodels has no wheels for these. docs/students.md says so.
UNAVAILABLE = {("aarch64-pc-windows-msvc", "3.11"), ("aarch64-pc-windows-msvc", "3.12")}


def resolve(*arguments):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-q", "--no-header", "--no-annotate"]
    # Once uv's cache is filled, the network would only slow this down.
    for options in (["--offline"], []):
        result = subprocess.run(
            [*command, *options, *arguments], cwd=REPOSITORY, capture_output=True, text=True
        )
        if result.returncode == 0:
            break
    return result


def test_the_pins_are_all_that_any_machine_needs():
    everywhere = ("--all-extras", "--universal", "--python-version", PYTHONS[0])
    result = resolve("pyproject.toml", "-c", "constraints.txt", *everywhere)
    assert result.stdout == (REPOSITORY / "constraints.txt").read_text("utf-8"), result.stderr


def test_every_pin_has_a_wheel_for_every_machine_and_python():
    wheels = ("constraints.txt", "--no-deps", "--only-binary", ":all:")
    results = {
        (machine, python): resolve(
            *wheels, "--python-platform", machine, "--python-version", python
        )
        for machine, python in product(MACHINES, PYTHONS)
    }
    failed = {pair: result.stderr for pair, result in results.items() if result.returncode}
    assert set(failed) == UNAVAILABLE, failed
