"""What people read: feedback, the class report, formgrader's view, sheets and the terminal."""
