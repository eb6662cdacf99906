"""A class's records: nbgrader's gradebook, with Knotwork's own tables beside the marks."""
