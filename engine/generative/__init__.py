"""The methods that learn to make more of their data, one to a file, and how samples are scored."""
