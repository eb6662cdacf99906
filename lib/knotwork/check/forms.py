"""The forms that an answer may take, and the way from each to the one that a test expects."""

from typing import Any

import numpy as np

from knotwork.check.codec import is_pandas


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray) or is_pandas(value, "Series", "Index")


def is_labelled(value: Any) -> bool:
    return isinstance(value, dict) or is_pandas(value, "Series", "DataFrame")


def unwrapped(value: Any) -> Any:
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def folded(label: Any) -> Any:
    return label.strip().casefold() if isinstance(label, str) else label


def as_floats(value: Any) -> np.ndarray | None:
    """`value` as a regular array of floats, if it is one."""
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = np.array(array.tolist())
    except (ValueError, TypeError):
        return None
    if array.dtype.kind == "c" and np.all(np.abs(array.imag) <= 1e-12 * np.abs(array)):
        array = array.real
    return array.astype(float) if array.dtype.kind in "biuf" else None


def numbers_in(value: Any) -> np.ndarray:
    """Every number in `value`, however deep, as one vector."""
    if (array := as_floats(value)) is not None:
        return array.ravel()
    parts = [part for _, part in value.items()] if is_labelled(value) else unwrapped(value)
    return np.concatenate([[], *map(numbers_in, parts if is_sequence(parts) else [])])


def conformed(got: Any, like: Any) -> Any:
    """`got` with a number for each one-item array and a vector for each column, as in `like`."""
    got, like = unwrapped(got), unwrapped(like)
    if isinstance(like, int | float | np.number | np.bool_):
        is_one = (array := as_floats(got)) is not None and array.ndim and array.size == 1
        return np.asarray(got).flat[0] if is_one else got
    if not (is_sequence(like) or isinstance(like, dict)):
        return got
    items = like.values() if isinstance(like, dict) else like
    if getattr(got, "shape", ())[1:] == (1,) and not any(map(is_sequence, items)):
        keeps_labels = is_labelled(got) and is_labelled(like)
        return got.iloc[:, 0] if keeps_labels else np.asarray(got)[:, 0]
    if isinstance(got, dict) and is_labelled(like):
        likes = {folded(label): part for label, part in like.items()}
        return {key: conformed(part, likes.get(folded(key))) for key, part in got.items()}
    if isinstance(got, list | tuple) and len(got) == len(like):
        return type(got)(map(conformed, got, items))
    return got
