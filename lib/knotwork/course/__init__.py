"""An instructor's copy of the course: its folders, and the settings in them."""

from knotwork.course.folders import Course

__all__ = ["Course"]
