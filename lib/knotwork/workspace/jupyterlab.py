"""Starting JupyterLab with the course's kernel, and only the extensions that its user needs."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

import nbformat
from ipykernel.kernelspec import RESOURCES, get_kernel_dict
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_server.serverapp import flags as server_flags
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary
from traitlets.config import Config

# Validate, also offered by the assignment list, calls a notebook right when nothing raises,
# and the course's checks never raise.
_OFF_FOR_ALL = ("validate-assignment", "assignment-list", "course-list")
_OFF_FOR_STUDENTS = ("formgrader", "create-assignment", "menu")
_HAVE_A_SERVER_SIDE = ("validate-assignment", "assignment-list", "course-list", "formgrader")


class CourseKernels(KernelSpecManager):
    """The user's kernels, except that `python3` is always this interpreter."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name.lower() == NATIVE_KERNEL_NAME:
            return KernelSpec(resource_dir=RESOURCES, **get_kernel_dict())
        return super().get_kernel_spec(kernel_name)


def launch(
    root: Path,
    options: Sequence[str],
    *,
    page: str | None = None,
    instructor: bool = False,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> NoReturn:
    """Serve `root` until the user stops the server, opening the file `page` if there is one."""
    root = root.resolve()
    off = _OFF_FOR_ALL if instructor else _OFF_FOR_ALL + _OFF_FOR_STUDENTS

    def hide_extensions(handler: object, page_config: dict[str, Any]) -> dict[str, Any]:
        hidden = {f"@jupyter/nbgrader:{name}" for name in off}
        hidden.update(["@jupyterlab/apputils-extension:announcements", "nbdime-jupyterlab"])
        hidden.update(page_config["disabledExtensions"])
        return page_config | {"disabledExtensions": sorted(hidden)}

    config = Config()
    config.ServerApp.kernel_spec_manager_class = CourseKernels
    config.ServerApp.tornado_settings = {"page_config_hook": hide_extensions}
    config.ServerApp.jpserver_extensions = {
        f"nbgrader.server_extensions.{name.replace('-', '_')}": name not in off
        for name in _HAVE_A_SERVER_SIDE
    } | {"nbdime": False}
    arguments = list(options)
    # On the command line, so that a start folder in the user's own settings cannot replace them.
    _default(arguments, f"--ServerApp.root_dir={root}", "--notebook-dir")
    if page and (root / page).is_file():
        _default(arguments, f"--LabApp.default_url=/lab/tree/{quote(page)}")

    # So that `knotwork` works in JupyterLab's terminals and in `!` cells.
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ.update(env or {}, PATH=search_path)
    os.chdir(cwd or root)
    server = LabApp.initialize_server(arguments, config=config)
    if instructor:
        server.contents_manager.register_pre_save_hook(_keep_language_info)
    server.start()
    sys.exit()


def _keep_language_info(model: dict[str, Any], path: str, contents_manager: Any) -> None:
    """Opening a notebook writes in the kernel's version, which autosave would leave for git."""
    if model["type"] == "notebook":
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(Path(contents_manager.root_dir, path.strip("/")).read_bytes())
            model["content"]["metadata"]["language_info"] = stored["metadata"]["language_info"]


def _default(arguments: list[str], setting: str, *aliases: str) -> None:
    names = (setting.partition("=")[0], *aliases)
    if not any(argument.partition("=")[0] in names for argument in arguments):
        arguments.insert(0, setting)


def split_folder(arguments: Sequence[str]) -> tuple[Path | None, list[str]]:
    """Separate the folder, wherever it stands, from JupyterLab's options and their values."""
    flags = {*LabApp.flags, *server_flags}
    is_value = False
    for index, word in enumerate(arguments):
        if not word.startswith("-") and not is_value:
            return Path(word), [*arguments[:index], *arguments[index + 1 :]]
        is_value = word.startswith("-") and "=" not in word and word.lstrip("-") not in flags
    return None, list(arguments)


def trust(notebooks: Iterable[bytes]) -> None:
    """Have JupyterLab show the stored outputs of exact copies of these notebooks in full."""
    notary = NotebookNotary()
    for data in notebooks:
        notary.sign(nbformat.reads(data.decode(), as_version=4))
    notary.store.close()
