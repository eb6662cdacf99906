"""Whether numbers are the right ones, rounded."""

import numpy as np

DIGITS = 3  # a right value is right to this many significant digits
_NOISE = 1e-12  # the relative error that arithmetic in binary leaves in a round decimal


def is_rounding(
    got: np.ndarray, expected: np.ndarray, tolerance: np.ndarray, digits: float, places: float
) -> np.ndarray:
    """Which of `got` round a value within `tolerance`, to at least `digits` or `places`."""
    unit = np.maximum(_unit(expected, digits), 10.0**-places)
    error = np.abs(got - expected) - tolerance - _NOISE * np.abs(expected)
    found = np.zeros(got.shape, bool)
    while np.any(hopeful := ~found & (error <= unit / 2) & (unit > _NOISE * np.abs(got))):
        found |= hopeful & _is_multiple(got, unit)
        unit = unit / 10
    return found


def precision(numbers: np.ndarray) -> tuple[int, int]:
    """The significant digits, up to three, and the decimal places, up to two, that they show."""
    numbers = numbers[np.isfinite(numbers) & (numbers != 0)]
    if not numbers.size:  # zeros alone say nothing of how they came about
        return DIGITS, 2
    digits = (d for d in range(1, DIGITS) if _is_multiple(numbers, _unit(numbers, d)).all())
    places = (p for p in (0, 1) if _is_multiple(numbers, 10.0**-p).all())
    return next(digits, DIGITS), next(places, 2)


def _unit(values: np.ndarray, digits: float) -> np.ndarray:
    return 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - digits)


def _is_multiple(values: np.ndarray, unit: np.ndarray | float) -> np.ndarray:
    return np.abs(values - np.round(values / unit) * unit) <= _NOISE * np.abs(values)
