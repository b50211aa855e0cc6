"""Networks that others have trained, which are put frozen in front of a model."""
