"""A problem set: its cells and questions, its marked regions, its editions and its attempts."""
