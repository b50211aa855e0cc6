"""Qt widgets: values in, signals out. They own no training state and open no files."""
