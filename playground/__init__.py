"""The application: the command line, the main window, the document and live training."""
