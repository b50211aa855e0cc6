"""Groups and unusual rows, in the terms of the table's own columns."""
