"""run.py's decisions, with a stand-in for the environment's Python and its installers."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.clone import REPOSITORY

posix = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
STAND_IN = """#!/bin/sh
for last; do :; done
case " $* " in *" -e "*) ;; *) exit ;; esac
echo "$3:$last" >> "$STEPS"
case "$FAILS" in *"$3 at once"*) exit 1 ;; esac
mktemp -d "$(dirname "$0")/../lib/python3/site-packages/libraryXXXXXX"
[ "$FAILS" != "half way" ]
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Make a clone or a bundle, and import its run.py."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))

    def load(name, *, is_clone=False):
        root = tmp_path / name
        (root / ("solutions" if is_clone else "lib")).mkdir(parents=True, exist_ok=True)
        for file in ("run.py", "constraints.txt", "pyproject.toml"):
            shutil.copy(REPOSITORY / file, root)
        spec = importlib.util.spec_from_file_location("run", root / "run.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def clone(load):
    return load("thé course", is_clone=True)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install for a command, and return the steps taken."""
    steps = tmp_path / "steps"
    monkeypatch.setenv("STEPS", str(steps))

    def create(folder, **options):
        shutil.rmtree(folder, ignore_errors=True)
        for name in ("bin", "lib/python3/site-packages"):
            (folder / name).mkdir(parents=True)
        (folder / "lib/python3/site-packages/_knotwork.pth").touch()
        (folder / "bin/python").write_text(STAND_IN)
        (folder / "bin/python").chmod(0o755)
        steps.write_text("create\n")

    def install(run, *arguments, fails=""):
        monkeypatch.setenv("FAILS", fails)
        steps.write_text("")
        run.install(run.extras_for(list(arguments)))
        return steps.read_text().split()

    monkeypatch.setattr("venv.create", create)
    return install


@posix
def test_only_what_is_needed_is_installed_and_only_once(clone, install):
    assert install(clone, "lab") == ["create", "uv:."]
    assert install(clone, "init") == install(clone, "check") == []
    assert install(clone, "test") == ["uv:.[test]"]
    assert install(clone, "lab") == install(clone, "test") == install(clone, "grade") == []
    (clone.ROOT / "constraints.txt").write_text("numpy==9")
    assert install(clone, "lab") == ["uv:.[test]"]
    assert clone.VENV == clone.ROOT / ".venv"


def test_any_other_command_is_an_instructors(clone, load):
    assert clone.extras_for(["grade"]) == clone.extras_for(["not-yet-written"]) == {"instructor"}
    assert clone.extras_for(["--help"]) == {"instructor"}
    assert load("week 1").extras_for(["--help"]) == set()


@posix
def test_a_later_bundle_installs_nothing_and_takes_over(load, install):
    old, new = load("week 1"), load("wéek 2")
    assert install(old, "lab") == ["create", "uv:."]
    shutil.rmtree(old.ROOT)
    assert install(new, "lab") == []
    code = f"import site, sys; site.addsitedir({str(new.site_packages())!r}); print(sys.path[-1])"
    assert Path(subprocess.getoutput(f'"{sys.executable}" -c "{code}"')) == new.ROOT / "lib"


@posix
def test_an_install_that_stopped_half_way_starts_afresh(clone, install):
    install(clone, "lab")
    with pytest.raises(SystemExit, match="install.log"):
        install(clone, "test", fails="half way")
    assert install(clone, "lab") == ["create", "uv:."]


@posix
def test_no_network_spoils_nothing(clone, install):
    install(clone, "lab")
    with pytest.raises(SystemExit, match="connect to the internet"):
        install(clone, "test", fails="uv at once, pip at once")
    assert install(clone, "lab") == []


@posix
def test_a_first_install_that_failed_does_not_keep_its_python(load, install):
    with pytest.raises(SystemExit):
        install(load("week 1"), "lab", fails="uv at once, pip at once")
    assert install(load("week 1"), "lab") == ["create", "uv:."]


@posix
def test_pip_takes_over_where_uv_cannot_install(clone, install):
    assert install(clone, "lab", fails="uv at once") == ["create", "uv:.", "pip:."]
    assert install(clone, "lab") == []


@posix
def test_a_moved_clone_is_set_up_again(clone, load, install):
    install(clone, "lab")
    clone.ROOT.rename(clone.ROOT.with_name("moved"))
    assert install(load("moved", is_clone=True), "lab") == ["create", "uv:."]


@posix
def test_an_environment_whose_python_is_gone_is_set_up_again(load, install):
    install(bundle := load("week 1"), "lab")
    bundle.PYTHON.write_text("#!/bin/sh\nexit 103")
    assert install(bundle, "lab") == ["create", "uv:."]


def test_uv_goes_where_pip_is_configured_to(clone, tmp_path, monkeypatch):
    pytest.importorskip("pip")
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = file:///all\ncert = ours.pem\n"
        "[install]\nindex-url = file:///campus\nfind-links =\n  one\n  two\n"
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_CERT", "mine.pem")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    clone.PYTHON = sys.executable
    options, settings = clone.uv_as_pip()
    assert "--no-index" in options
    assert settings["UV_DEFAULT_INDEX"] == "file:///campus"
    assert settings["UV_FIND_LINKS"] == "one,two"
    assert settings["SSL_CERT_FILE"] == "mine.pem"


def test_a_path_too_long_for_windows_is_refused_before_anything_is_made(clone):
    clone.VENV = clone.ROOT / ("deep" * 25)
    clone.allows_long_paths = lambda: False
    with pytest.raises(SystemExit, match="characters too long"):
        clone.create_environment()
    assert not clone.VENV.exists()


@pytest.mark.parametrize(
    ("flaw", "sentence"),
    [
        ("sys.version_info = (3, 9, 0)", "needs Python 3.11"),
        ("sys.modules['ensurepip'] = None", "install python3-venv"),
    ],
)
def test_an_unfit_python_gets_one_sentence(clone, flaw, sentence):
    code = f"import runpy, sys; {flaw}; runpy.run_path('run.py', run_name='__main__')"
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=clone.ROOT, capture_output=True, text=True
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert sentence in line
