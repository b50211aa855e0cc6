"""Predictions for new rows, typed or in a file."""
