"""The command line: one module for each command. None imports Qt unless it has to."""
