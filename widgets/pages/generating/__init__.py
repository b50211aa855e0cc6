"""The pages of a model that generates."""
