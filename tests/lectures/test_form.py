"""What every stored lecture must have. nbval separately holds the stored outputs to the code."""

import re
from decimal import Decimal

import nbformat
import pytest

from support.ours import LECTURES as PATHS

WEEKS = [path for path in PATHS if not path.name.startswith("00")]
NUMBER = re.compile(r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells(path, kind=None):
    return [c for c in nbformat.read(path, as_version=4).cells if kind in (None, c.cell_type)]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def numbers(text):
    text = text.replace("−", "-").replace("{,}", ",")
    return [Decimal(found.replace(",", "")) for found in NUMBER.findall(text)]


def printed(cell):
    return "\n".join(out.get("text") or out.data.get("text/plain", "") for out in cell.outputs)


@each(WEEKS)
def test_prose_is_the_length_of_one_sitting(path):
    lesson = prose(path).split("## Check yourself")[0]
    lesson = re.sub(r"(?s)\$\$.*?\$\$", "", lesson)
    words = re.findall(r"\w\S*", re.sub(r"\$[^$]+\$", "x", lesson))
    assert 1800 <= len(words) <= 2800


@each(WEEKS)
def test_headline_numbers_are_printed_by_the_code_and_quoted_in_the_prose(path):
    quoted = {abs(number) for number in numbers(prose(path))}
    declared = [(c, Decimal(text)) for c in cells(path) for text in c.metadata.get("headlines", [])]
    assert len(declared) >= 6
    for cell, headline in declared:
        half_a_digit = Decimal(5).scaleb(headline.as_tuple().exponent - 1)
        assert abs(headline) in quoted, f"the prose doesn't quote {headline}"
        assert any(abs(number - headline) <= half_a_digit for number in numbers(printed(cell))), (
            f"cell {cell.id} doesn't print {headline}"
        )


@each(WEEKS)
def test_has_five_figures_and_an_explorer(path):
    pictures = [out for out in outputs(path) if "image/png" in out.get("data", {})]
    explorers = [out for out in pictures if out.data["text/plain"].startswith("Explorer at")]
    assert len(pictures) - len(explorers) >= 5
    assert explorers


@each(WEEKS)
def test_self_check_explains_every_option_and_has_one_right_answer(path):
    questions = re.split(r"(?m)^\*\*\d+\. ", prose(path).split("## Check yourself")[1])[1:]
    assert len(questions) >= 4
    for question in questions:
        options = re.findall(r"(?s)<summary>\([a-e]\) (.*?)</summary>(.*?)</details>", question)
        assert len(options) >= 3
        assert all(len(reason.split()) >= 6 for _, reason in options), question
        assert sum("**Right.**" in reason for _, reason in options) == 1, question
        # Markdown and mathematics are not rendered everywhere inside <summary>.
        assert not any(set("$`") & set(option) for option, _ in options), question


@each(PATHS)
def test_every_picture_has_alt_text(path):
    for output in outputs(path):
        if "image/png" in output.get("data", {}):
            assert len(output.metadata.alt.split()) >= 10


@each(PATHS)
def test_stored_form_is_small_clean_and_compared_in_full(path):
    text = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 1_000_000
    assert "jupyter.widget" not in text
    assert "nbval" not in text.lower(), "a marker would exempt a cell from comparison"
    assert all(out.get("name") != "stderr" and "ename" not in out for out in outputs(path))
    assert all(cell.execution_count for cell in cells(path, "code"))
    assert all(cell.metadata.slideshow.slide_type for cell in cells(path))


@each(PATHS)
def test_code_cells_are_short(path):
    assert [cell.id for cell in cells(path, "code") if cell.source.count("\n") >= 25] == []


@each(PATHS)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose(path))
    assert targets
    assert [target for target in targets if not (path.parent / target).exists()] == []
