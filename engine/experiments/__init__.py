"""The settings of an experiment, their dotted keys, and the edits that can be made to them."""
