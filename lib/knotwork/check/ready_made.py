"""The ready-made fitters that "by hand" rules out, known by where they are defined."""

import contextlib
import re
from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import Any

from knotwork.check.usage import Usage

_FITTERS = {
    "statsmodels": r"(?!tools\.|distributions\.|tsa\.tsatools\.).*",
    "sklearn": r"(?!(base|metrics|model_selection\._split|pipeline|preprocessing|utils)\.).*",
    "knotwork": r"models\.(?!basis\.|interpretation\.).*",
    "numpy": r".*fit",
    "scipy": r"odr\..*|.*\.(linregress|\w+slopes|curve_fit|least_?sq\w*|lsq_linear|nnls"
    r"|make_(lsq|smoothing)_spline|\w*UnivariateSpline)",
    "statistics": r"linear_regression",
}


def ready_made(usage: Usage, allow: Collection[str]) -> str | None:
    """The name under which an answer uses a fitter whose origin has no part in `allow`."""
    queue, seen = list(usage.reached), set()
    queue += [(name, import_module(name), []) for name in sorted(usage.imports & _FITTERS.keys())]
    for name, value, path in queue:
        package, _, rest = (origin := _origin(value)).partition(".")
        if package not in _FITTERS or set(origin.split(".")) & set(allow):
            continue
        if not isinstance(value, ModuleType) and re.fullmatch(_FITTERS[package], rest):
            return name or origin
        if isinstance(value, ModuleType | type) and (origin, *path) not in seen:
            seen.add((origin, *path))
            # A module that is passed around or imported locally may be asked for any attribute.
            for attribute in path[:1] or sorted(usage.attributes):
                with contextlib.suppress(Exception):
                    if not hasattr(value, attribute):
                        import_module(f"{origin}.{attribute}")
                    queue.append((attribute, getattr(value, attribute), path[1:]))
    return None


def _origin(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(owner := getattr(value, "__self__", None), type):  # `ols` is OLS.from_formula
        return f"{_origin(owner)}.{value.__name__}"
    return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', type(value).__name__)}"
