"""Choosing the split that fits the question, and keeping related rows in one part."""
