"""The views of text, and of attention."""
