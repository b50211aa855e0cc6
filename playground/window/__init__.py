"""The main window, and the controllers that connect its panels to the document."""
