import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import knotwork
from knotwork.workspace.jupyterlab import split_folder
from support.browser import chromium, jupyterlab, open_notebook, run_all
from support.clone import REPOSITORY


@pytest.mark.parametrize(
    ("arguments", "folder", "options"),
    [
        ("", None, ""),
        ("--port 8890", None, "--port 8890"),
        ("work --port 8890", "work", "--port 8890"),
        ("--port 8890 work", "work", "--port 8890"),
        ("--no-browser work --port=1", "work", "--no-browser --port=1"),
        ("--allow-root work", "work", "--allow-root"),
    ],
)
def test_the_folder_is_told_from_jupyterlabs_options(arguments, folder, options):
    assert split_folder(arguments.split()) == (folder and Path(folder), options.split())


@pytest.mark.full
def test_lab_opens_the_welcome_page_on_the_courses_kernel(tmp_path):
    table = new_output("display_data", {"text/html": "<style>#t{color:red}</style><b id=t>Hi</b>"})
    welcome = new_notebook(
        cells=[
            new_markdown_cell("# Welcome\n\n<details><summary>Hint</summary>\n\n$x^2$\n</details>"),
            new_code_cell("import sys; print('ran in', sys.prefix)", outputs=[table]),
        ],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    bundle = tmp_path / "thé course"
    shutil.copytree(Path(knotwork.__file__).parent, bundle / "lib" / "knotwork")
    (bundle / "lectures").mkdir()
    nbformat.write(welcome, bundle / "lectures" / "00-welcome.ipynb")
    other = tmp_path / "other" / "kernels" / "python3"
    other.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Mine", "language": "python"}
    (other / "kernel.json").write_text(json.dumps(spec))
    env = {"JUPYTER_PATH": str(tmp_path / "other"), "PYTHONPATH": str(bundle / "lib")}

    with jupyterlab("lab", home=tmp_path, cwd=bundle, env=env) as server, chromium() as page:
        page.goto(server.url())
        page.wait_for_url("**/00-welcome.ipynb*")
        open_notebook(page, server, "lectures/00-welcome.ipynb")
        assert page.locator("#t").evaluate("e => getComputedStyle(e).color") == "rgb(255, 0, 0)"
        page.get_by_text("Hint", exact=True).click()
        page.locator("details[open] mjx-container").wait_for()
        assert not page.get_by_text("Validate").count()
        assert not page.get_by_text("Nbgrader").count()
        run_all(page, server)
        assert page.locator(".jp-OutputArea-output").inner_text().strip() == f"ran in {sys.prefix}"
    assert (bundle / "workspace" / "lectures" / "00-welcome.ipynb").is_file()


@pytest.mark.full
def test_opening_and_saving_in_teach_leaves_git_clean(tmp_path):
    clone = tmp_path / "clone"

    def git(*words, folder=clone):
        return subprocess.check_output(["git", "-C", folder, *words], text=True)

    names = git("ls-files", ".gitignore", "course", "lectures", "solutions/ps01", folder=REPOSITORY)
    for name in names.splitlines():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, clone / name)
    git("init", "-q")
    git("add", ".")
    notebooks = [*clone.glob("lectures/0[01]-*.ipynb"), *clone.glob("solutions/ps01/*.ipynb")]
    assert len(notebooks) == 3

    with jupyterlab("teach", home=tmp_path, cwd=clone) as server, chromium() as page:
        for path in notebooks:
            open_notebook(page, server, path.relative_to(clone).as_posix())
            with page.expect_response(
                lambda reply, name=path.name: reply.request.method == "PUT" and name in reply.url
            ) as saved:
                page.get_by_role("menuitem", name="File", exact=True).click()
                page.locator('.lm-Menu [data-command="docmanager:save"]').click()
            assert saved.value.ok
    assert git("diff") == ""
    assert git("ls-files", "--others", "--exclude-standard") == ""
