"""The report on a run: one HTML file, for a reader who has neither the program nor the data."""
