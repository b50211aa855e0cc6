"""Fitted models that answer for rows: a network, a classical model, or a mean of several."""
