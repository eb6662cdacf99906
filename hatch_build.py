"""Puts what `course/course.toml` has released, and nothing else, in the wheel and the sdist."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ReleasedContent(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # it reads the course's own folders
            return
        sys.path.insert(0, str(Path(self.root, "lib")))
        from knotwork.course.release import student_files
        from knotwork.files import write_whole

        prefix = "knotwork/_content/" if self.target_name == "wheel" else ""
        for name, content in student_files(Path(self.root)).items():
            write_whole(path := Path(self._scratch.name, name), content)
            build_data["force_include"][str(path)] = prefix + name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
