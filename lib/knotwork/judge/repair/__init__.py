"""From whatever a student handed in to the problem set's own cells, holding their answers."""

from knotwork.judge.repair.matching import closest
from knotwork.judge.repair.rebuild import repair

__all__ = ["closest", "repair"]
