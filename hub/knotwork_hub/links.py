"""Making a lecture's link to a problem set work before the student has fetched that set."""

import shutil
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from knotwork_hub.layout import OUTBOUND


class FetchingContents(AsyncLargeFileManager):
    async def get(self, path: str, *args: Any, **kwargs: Any) -> Any:
        match path.strip("/").split("/"):
            case ["exercises", name, notebook] if not name.startswith("."):
                folder = Path(self.root_dir, "exercises", name)
                if not folder.exists() and (OUTBOUND / name / notebook).is_file():
                    shutil.copytree(OUTBOUND / name, folder)  # all that nbgrader's Fetch does
        return await super().get(path, *args, **kwargs)
