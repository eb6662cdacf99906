"""How nbgrader turns a master into an exercise, for `knotwork build` and plain nbgrader alike."""

from traitlets.config import Config


def exercise_settings() -> Config:
    config = Config()
    config.GenerateAssignment.exporter_class = "knotwork.authoring.plugins.AuditedExporter"
    config.GenerateAssignment.preprocessors = [
        "knotwork.authoring.plugins.BlankAnswers",
        "nbgrader.preprocessors.LockCells",
        "nbgrader.preprocessors.ClearOutput",
        "nbgrader.preprocessors.ClearHiddenTests",
        "nbgrader.preprocessors.ComputeChecksums",
        "nbgrader.preprocessors.CheckCellMetadata",
    ]
    return config
