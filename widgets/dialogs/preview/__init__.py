"""The preview of a data file, where the user checks and corrects how it is read."""
