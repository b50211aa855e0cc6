"""Opening, saving, exporting and predicting for files."""
