"""Finding groups and unusual rows in data that has no labels."""
