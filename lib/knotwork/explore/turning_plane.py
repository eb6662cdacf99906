"""Lecture 3's explorer: a plane through the cars, to tip and to look at from any side.

The projection is done here, onto plain axes, because mplot3d redraws too slowly to drag.
"""

from collections.abc import Iterable

import numpy as np
from matplotlib.patches import Polygon

from knotwork import plots
from knotwork.datasets.shipped import load
from knotwork.explore.canvas import new_figure
from knotwork.explore.controls import slider, whole_slider
from knotwork.explore.marks import segments
from knotwork.explore.rss_view import rss_map
from knotwork.explore.widget import Explorer

# Points are (horsepower, weight in 1,000 lb, mpg). These are opposite corners of the box.
_LOW, _HIGH = np.array([40.0, 1.5, 0.0]), np.array([240.0, 5.5, 50.0])
_HORSEPOWER_SLOPES, _WEIGHT_SLOPES = (-0.2, 0.1), (-12.0, 2.0)
# Each label's text, the axis that it belongs to, and its place just outside the box.
_LABELS = [
    ("100 hp", 0, (100, 1.05, -2)),
    ("200 hp", 0, (200, 1.05, -2)),
    ("2,500 lb", 1, (272, 2.5, -2)),
    ("4,500 lb", 1, (272, 4.5, -2)),
    ("20 mpg", 2, (22, 1.15, 20)),
    ("40 mpg", 2, (22, 1.15, 40)),
]
_FLOOR_LINES = [40, 100, 200, 240], [1.5, 2.5, 4.5, 5.5]


def plane() -> Explorer:
    """Set the slopes of a plane through the average car, and turn the picture to inspect it."""
    cars = load("auto")
    points = np.column_stack([cars["horsepower"], cars["weight"] / 1000, cars["mpg"]])
    centre = points.mean(axis=0)
    X, y = (points - centre)[:, :2], (points - centre)[:, 2]
    least = np.linalg.lstsq(X, y)[1][0]
    frame = _frame()
    mesh = _rulings(*np.linspace(_LOW, _HIGH, 6).T[:2])
    corners = np.array([_LOW, [_HIGH[0], _LOW[1], 0], _HIGH, [_LOW[0], _HIGH[1], 0]])

    with new_figure(height=4.2) as figure:
        ax, rss_ax = figure.subplots(1, 2, width_ratios=[5, 3])
        ax.set(title="Cars above (▲) and below (▼) your plane", xlim=(-1, 1), ylim=(-0.85, 0.75))
        ax.set_axis_off()
        (box,) = ax.plot([], [], color=plots.GREY, linewidth=0.8)
        (below,) = ax.plot([], [], "v", color=plots.RED, markersize=4, mew=0, alpha=0.7)
        sheet = Polygon(np.zeros((1, 2)), color=plots.SKY, alpha=0.25, linewidth=0)
        ax.add_artist(sheet)
        (grid,) = ax.plot([], [], color=plots.BLUE, linewidth=0.7, alpha=0.7)
        (above,) = ax.plot([], [], "^", color=plots.INK, markersize=4, mew=0, alpha=0.7)
        labels = [ax.text(0, 0, text, ha="center", va="center", size=9) for text, *_ in _LABELS]
        marker = rss_map(rss_ax, X, y, _HORSEPOWER_SLOPES, _WEIGHT_SLOPES)
        rss_ax.set(xlabel="Slope (mpg per horsepower)", ylabel="Slope (mpg per 1,000 lb)")

    def update(horsepower: float, weight: float, turn: int, elevation: int) -> str:
        slopes = np.array([horsepower, weight])

        def seen(places: np.ndarray) -> np.ndarray:
            return _project(places, turn, elevation)

        def on_plane(places: np.ndarray) -> np.ndarray:
            heights = centre[2] + (places - centre)[:, :2] @ slopes
            return seen(np.column_stack([places[:, :2], heights]))

        residuals = y - X @ slopes
        box.set_data(segments(*map(seen, frame)))
        grid.set_data(segments(*map(on_plane, mesh)))
        sheet.set_xy(on_plane(corners))
        above.set_data(seen(points[residuals >= 0]).T)
        below.set_data(seen(points[residuals < 0]).T)
        # An axis seen nearly end on has no room for its labels.
        lengths = np.linalg.norm(seen(_LOW + np.diag(_HIGH - _LOW)) - seen(_LOW), axis=1)
        for label, (_, axis, place) in zip(labels, _LABELS, strict=True):
            label.set(position=seen(np.array(place)), visible=lengths[axis] > 0.25)
        marker.set_data([horsepower], [weight])
        return f"RSS {residuals @ residuals:,.0f} (the least possible is {least:,.0f})"

    return Explorer(
        figure,
        [box, below, sheet, grid, above, *labels, marker],
        {
            "horsepower": slider("Per horsepower", -0.158, *_HORSEPOWER_SLOPES, 0.001, ".3f"),
            "weight": slider("Per 1,000 lb", 0.0, *_WEIGHT_SLOPES, 0.1, ".1f"),
            "turn": whole_slider("Turn the view (°)", 35, 0, 90),
            "elevation": whole_slider("Raise the view (°)", 20, 0, 90),
        },
        update,
        alt="Sliders for two slopes and for the point of view, above a three-dimensional plot of "
        "mpg against horsepower and weight with a plane through it, and a map on which the RSS "
        "forms a long valley. A dot on the map marks the plane.",
    )


def _project(points: np.ndarray, turn: float, elevation: float) -> np.ndarray:
    """Where points fall on the page. At 0° and 0°, horsepower runs across it and mpg up."""
    around, over = np.radians([turn, elevation])
    across = [np.cos(around), np.sin(around), 0]
    up = [-np.sin(around) * np.sin(over), np.cos(around) * np.sin(over), np.cos(over)]
    return ((points - _LOW) / (_HIGH - _LOW) - 0.5) @ np.array([across, up]).T


def _rulings(horsepowers: Iterable[float], weights: Iterable[float]) -> np.ndarray:
    """The starts and the ends of lines that cross the floor at these values."""
    along = [[(at, _LOW[1], 0), (at, _HIGH[1], 0)] for at in horsepowers]
    across = [[(_LOW[0], at, 0), (_HIGH[0], at, 0)] for at in weights]
    return np.array([*along, *across]).swapaxes(0, 1)


def _frame() -> np.ndarray:
    """The starts and the ends of the floor's lines and of the upright mpg axis."""
    upright = np.array([[_LOW], [[*_LOW[:2], _HIGH[2]]]])
    return np.concatenate([_rulings(*_FLOOR_LINES), upright], axis=1)
