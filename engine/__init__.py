"""Everything that is not Qt: data, networks, training, analysis and files."""
