"""pyproject.toml, the pins and the conda environment agree with each other and with the code."""

import re
import sys
import tomllib

from support.clone import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {
    re.match(r"[\w-]+", line)[0]
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for line in group
} - {"knotwork"}
DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def test_every_dependency_is_pinned_without_a_url():
    pins = (REPOSITORY / "constraints.txt").read_text("utf-8")
    assert set(re.findall(r"^([\w-]+)==", pins, re.MULTILINE)) >= DECLARED
    assert "://" not in pins


def test_the_library_imports_only_what_is_declared():
    code = "\n".join(path.read_text("utf-8") for path in REPOSITORY.glob("lib/**/*.py"))
    imports = re.findall(
        r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", code
    )
    modules = {"".join(names) for names in imports} - {"knotwork", *sys.stdlib_module_names}
    assert "numpy" in modules
    used = {DISTRIBUTIONS.get(module, module.lower().replace("_", "-")) for module in modules}
    assert used - DECLARED == set()


def test_conda_asks_for_the_same_versions():
    environment = (REPOSITORY / "environment.yml").read_text("utf-8").replace("-base", "")
    wanted = re.findall(r"(?m)^  - (?!python>)(\S+>=\S+)$", environment)
    assert wanted
    assert set(wanted) - set(PROJECT["dependencies"]) == set()
