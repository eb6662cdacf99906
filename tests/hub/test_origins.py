"""Which addresses the hub agrees to serve. test_class.py tries the origins in a browser."""

import pytest

from knotwork.errors import KnotworkError
from knotwork_hub.origins import hub_origin


@pytest.mark.parametrize(
    ("bound", "public", "origin"),
    [
        ("http://127.0.0.1:8000", "", "http://knotwork.localhost:8000"),
        ("http://127.0.0.1:8000", "http://a.localhost:9000/", "http://a.localhost:9000"),
        ("http://127.0.0.1:8000", "https://stats.example.edu", "https://stats.example.edu"),
        ("https://0.0.0.0:443", "https://Stats.example.edu:443/", "https://stats.example.edu"),
    ],
)
def test_a_safe_address_is_served(bound, public, origin):
    assert hub_origin(bound, public) == origin


@pytest.mark.parametrize(
    ("bound", "public"),
    [
        ("https://0.0.0.0:443", ""),
        ("http://:8000", ""),
        ("http://:8000", "http://a.localhost:8000"),
        ("https://0.0.0.0:443", "https://192.0.2.1"),
        ("http://127.0.0.1:8000", "http://stats.example.edu"),
    ],
)
def test_a_public_hub_needs_a_name_and_https(bound, public):
    with pytest.raises(KnotworkError, match="--public-url"):
        hub_origin(bound, public)


def test_the_command_line_sets_the_origin_or_stops_the_hub(tmp_path):
    pytest.importorskip("pwd")
    pytest.importorskip("jupyterhub")
    from knotwork_hub.app import ClassHub

    def origin(*options):
        hub = ClassHub()
        hub.parse_command_line(["--url=https://0.0.0.0:443", *options])
        hub.load_config_file(str(tmp_path / "jupyterhub_config.py"))
        return hub.subdomain_host

    assert origin("--public-url", "https://stats.example.edu") == "https://stats.example.edu"
    with pytest.raises(SystemExit, match="three names"):
        origin()
