"""Layers, activations, losses and optimizers, and the network that they make."""
