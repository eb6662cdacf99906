"""What the `instructor` extra installs, and a student therefore lacks."""

MODULES = ("alembic", "filelock", "latex2mathml", "nbdime", "nbgrader", "sqlalchemy")
