"""Sphinx's settings."""

language = "en"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.githubpages",
    "sphinx_copybutton",
    "knotwork.authoring.site.extension",
]
# What GitHub and Jupyter take without complaint is no fault here either.
suppress_warnings = ["misc.highlighting_failure", "myst.header", "myst.strikethrough"]

nb_execution_mode = "off"
myst_enable_extensions = ["amsmath", "dollarmath", "html_image", "strikethrough"]
myst_dmath_double_inline = True
myst_dmath_allow_digits = False
myst_heading_anchors = 4
highlight_language = "none"

mathjax_path = "mathjax/tex-chtml.js"
# The menu's options fetch their code from elsewhere.
mathjax3_config = {
    "options": {"enableMenu": False},
    "chtml": {"matchFontHeight": False, "scale": 1.1},
}

default_role = "literal"
add_module_names = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = [("book.css", {"priority": 900})]
html_js_files = [("scrolling.js", {"defer": "defer"})]
html_favicon = "static/knots.svg"
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_permalinks_icon = "#"
copybutton_selector = "div:not(.output) > div.highlight pre"
pygments_style = "github-light-high-contrast"
pygments_dark_style = "github-dark-high-contrast"


def _colours(
    accent: str, ink: str, faint: str, paper: str, panel: str, rule: str
) -> dict[str, str]:
    roles = {
        accent: "brand-primary brand-content brand-visited api-name api-pre-name",
        ink: "foreground-primary",
        faint: "foreground-secondary foreground-muted api-keyword api-overall",
        paper: "background-primary",
        panel: "background-secondary code-background",
        rule: "background-border",
    }
    return {f"color-{role}": colour for colour, names in roles.items() for role in names.split()}


html_theme_options = {
    "top_of_page_buttons": [],
    "light_css_variables": _colours("#00629b", "#1f2429", "#555c66", "#fff", "#f6f7f9", "#e2e5ea"),
    "dark_css_variables": _colours(
        "#6cc0f0", "#dde1e6", "#a6adb7", "#15181c", "#1d2126", "#343a42"
    ),
}
