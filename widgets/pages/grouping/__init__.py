"""The views of groups and unusual rows."""
