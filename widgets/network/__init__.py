"""The network canvas: where things are, how they are drawn, and what can be done to them."""
