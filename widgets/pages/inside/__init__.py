"""Views of what goes on inside a network. Each is computed only while it is open."""
