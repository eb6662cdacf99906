"""The pins can be installed without a compiler, on every machine and Python that the docs name."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from support.clone import REPOSITORY

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
MACHINES = (
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
    *("x86_64-apple-darwin", "aarch64-apple-darwin"),
    *("x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc"),
)
# statsmodels has no wheels for these. docs/students.md says so.
UNAVAILABLE = {("aarch64-pc-windows-msvc", "3.11"), ("aarch64-pc-windows-msvc", "3.12")}


def resolve(pair):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-q", "pyproject.toml", "--all-extras"]
    command += ["-c", "constraints.txt", "--only-binary", ":all:", "--no-header", "--no-annotate"]
    command += ["--python-platform", pair[0], "--python-version", pair[1]]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)


@pytest.mark.full
def test_every_machine_and_python_has_wheels():
    pairs = list(product(MACHINES, PYTHONS))
    with ThreadPoolExecutor(6) as threads:
        results = dict(zip(pairs, threads.map(resolve, pairs), strict=True))
    failed = {pair: result.stderr for pair, result in results.items() if result.returncode}
    assert set(failed) == UNAVAILABLE, failed
    pins = (REPOSITORY / "constraints.txt").read_text("utf-8").split()
    assert {pin for result in results.values() for pin in result.stdout.split()} <= set(pins)
