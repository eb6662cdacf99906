"""Keeping a notebook's variables as they were at one moment, and going back to them."""

import contextlib
import copy
from collections.abc import Iterable
from typing import Any

import numpy as np

from knotwork.check.codec import is_pandas

Namespace = dict[str, Any]


def copied(namespace: Namespace, names: Iterable[str]) -> Namespace:
    """`namespace` as it is now, with copies of those `names` that could be changed in place."""
    snapshot = dict(namespace)
    for name in (snapshot.keys() & names) - {"__builtins__"}:
        with contextlib.suppress(Exception):
            snapshot[name] = _copy_of_data(snapshot[name])
    return snapshot


def _copy_of_data(value: Any) -> Any:
    """Not `deepcopy`, which would go on through the figures and fits that a list may hold."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy_of_data, value))
    if type(value) is dict:
        return {key: _copy_of_data(item) for key, item in value.items()}
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return copy.deepcopy(value)
    if is_pandas(value, "DataFrame", "Series"):
        return value.copy()
    return copy.copy(value) if isinstance(value, np.ndarray | list | dict | set) else value


def restore(namespace: Namespace, snapshot: Namespace) -> None:
    """In place, because functions hold on to the dict that they were defined in."""
    namespace.update(snapshot)
    for name in namespace.keys() - snapshot.keys():
        del namespace[name]
