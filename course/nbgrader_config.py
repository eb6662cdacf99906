"""nbgrader's settings for this course. Run plain `nbgrader` commands in this folder."""

from pathlib import Path

from knotwork.authoring.settings import exercise_settings

c = get_config()  # noqa: F821
here = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "knotwork"
c.CourseDirectory.root = str(here.parent)
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
c.CourseDirectory.submitted_directory = "course/submitted"
c.CourseDirectory.autograded_directory = "course/autograded"
c.CourseDirectory.feedback_directory = "course/feedback"
c.CourseDirectory.solution_directory = "course/worked"
c.CourseDirectory.source_with_tests_directory = "course/with-tests"
c.CourseDirectory.db_url = f"sqlite:///{here / 'gradebook.db'}"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "attempts.py"]

# For a class on one server, name a folder that every student can write to.
c.Exchange.root = str(here / "exchange")

c.merge(exercise_settings())

# Tests run in a judge of their own, never in the student's kernel.
c.Autograde.exporter_class = "knotwork.workflows.plugins.Unread"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["knotwork.workflows.plugins.Judge"]
c.GenerateFeedback.exporter_class = "knotwork.workflows.plugins.FeedbackExporter"
c.GenerateFeedback.preprocessors = []
c.ExchangeFactory.release_assignment = "knotwork.workflows.plugins.ReleaseAssignment"
c.ExchangeFactory.release_feedback = "knotwork.workflows.plugins.ReleaseFeedback"

# Where students' code can't be confined, `nbgrader autograde` and formgrader refuse to run it.
# True runs it anyway, with all of your own access, as `knotwork grade --unconfined` does.
c.Judge.unconfined = False

# What one cell or test may use: seconds of CPU, seconds of waiting, and megabytes.
# c.Judge.limits = {"cpu": 20, "waiting": 10, "memory_mb": 2048}

# The penalty for work that is handed in after its time in deadlines.csv. Without these lines
# there is none, which suits an LMS that applies its own.
# c.LatePenalty.percent_per_day = 10  # of the set's maximum, for each day or part of one
# c.LatePenalty.grace_minutes = 15
# c.LatePenalty.zero_after_days = 7
