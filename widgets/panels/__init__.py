"""The cards around the network: data, palette, result, training, curves and lesson."""
