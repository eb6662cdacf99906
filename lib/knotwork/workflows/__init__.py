"""What each command does, from top to bottom, and the plugins through which nbgrader does it."""
