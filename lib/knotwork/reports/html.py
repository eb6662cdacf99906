"""Turning what students and markers wrote into HTML in which nothing can run."""

import re
from functools import cache, lru_cache
from html import escape

import jinja2
import mistune
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from knotwork.check.verdict import message_html
from knotwork.mathml import mathml
from knotwork.problemset.pictures import ATTACHED, Pictures

LONGEST_SHOWN = 20_000  # characters of one cell


class _Inert(mistune.HTMLRenderer):
    """Markdown without raw HTML, links or outside pictures, so that a page fetches nothing."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f"{text} ({escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if attached := ATTACHED.fullmatch(url):
            return f"<img {attached[1]}>"  # for `prose` to fill in
        return f"<em>[picture: {text}; see the original notebook]</em>"

    def heading(self, text: str, level: int, **attributes: object) -> str:
        return f"<p><strong>{text}</strong></p>\n"

    def inline_math(self, text: str) -> str:
        return f'<span data-tex="${escape(text)}$">{mathml(text)}</span>'

    def block_math(self, text: str) -> str:
        return f'<span data-tex="$${escape(text)}$$">{mathml(text, block=True)}</span>'


_markdown = mistune.create_markdown(renderer=_Inert(escape=True), plugins=["math", "table"])
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def shortened(text: str) -> str:
    if len(text) <= LONGEST_SHOWN:
        return text
    return f"{text[:LONGEST_SHOWN]}\n\n[cut here; the original notebook has the rest]"


def prose(text: str, pictures: Pictures | None = None) -> Markup:
    left = dict(pictures or {})  # each is shown once, however often the text names it

    def picture(match: re.Match[str]) -> str:
        for kind, data in left.pop(match[1], {}).items():
            source = f"data:{kind};base64,{data}"
            return f'<img alt="A pasted picture" style="max-width: 100%" src="{source}">'
        return "<em>[picture: see the original notebook]</em>"

    return Markup(re.sub(r"<img ([\w.]+)>", picture, str(_markdown(shortened(text)))))


@lru_cache(maxsize=256)
def heading(text: str) -> Markup:
    """One line of Markdown, without a paragraph round it."""
    return Markup(prose(text).strip().removeprefix("<p>").removesuffix("</p>"))


@lru_cache(maxsize=256)
def code(text: str) -> Markup:
    return Markup(highlight(shortened(text), _LEXER, _FORMATTER))


def render(template: str, **values: object) -> bytes:
    page = _environment().get_template(template).render(values)
    return page.encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("knotwork.reports"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "prose": prose,
        "heading": heading,
        "code": code,
        "message": lambda text: Markup(message_html(text)),
        "number": lambda value: "–" if value is None else f"{round(value, 2):g}",
        "percent": lambda share: f"{share:.0%}",
    }
    return environment
