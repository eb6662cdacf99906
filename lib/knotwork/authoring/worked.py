"""A problem set's worked solutions, as a page to post after the deadline."""

from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knotwork.authoring import notebooks
from knotwork.authoring.audit import audit_notebook
from knotwork.authoring.masters import write_numbers
from knotwork.authoring.page import standalone_page
from knotwork.course import Course
from knotwork.files import write_whole
from knotwork.problemset.regions import model_answer

_SHOW_VALUE = "if not callable({0}):\n    print('{0} =')\n    display({0})"


def write_solutions(course: Course, name: str, folder: Path) -> Path:
    """Run the model answers, and write them with their values, checks and explanations."""
    master = course.master(name)
    write_numbers((notebook := notebooks.read(master)).cells)
    problem_set = audit_notebook(notebook, master)
    worked = new_notebook(metadata={"title": f"{problem_set.title}: worked solutions"})
    worked.cells.append(new_markdown_cell("*Worked solutions*"))
    output_only = []
    for part, stored in zip(problem_set.cells, notebook.cells, strict=True):
        if part.role == "hidden":
            continue
        source = model_answer(part)
        if part.is_code:
            cell = new_code_cell(source, id=part.id)
        else:
            heading = "**Model answer.**\n\n" if part.role == "answer" else ""
            cell = new_markdown_cell(heading + source, id=part.id)
            cell.attachments = stored.get("attachments", {})
        worked.cells.append(cell)
        if part.role == "answer" and part.is_code:
            names = problem_set.question(str(part.question)).names
            worked.cells.append(new_code_cell("\n".join(map(_SHOW_VALUE.format, names))))
            output_only.append(worked.cells[-1])
        elif part.role == "visible":
            output_only.append(cell)
    notebooks.execute(worked, master)
    for cell in output_only:
        cell.source = ""
        cell.metadata.transient = {"remove_source": True}
    path = folder / f"{master.stem}-solutions.html"
    write_whole(path, standalone_page(worked).encode())
    return path
