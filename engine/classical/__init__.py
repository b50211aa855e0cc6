"""Models that are not networks. scikit-learn fits them, and plain arrays then answer for them."""
