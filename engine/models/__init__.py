"""Fitted models that answer for rows: a network without its data, and the classical ones."""
