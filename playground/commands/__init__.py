"""One module for each command. None of them imports Qt unless it has to draw."""
