"""How unsure a network is: Laplace's method, ensembles and intervals."""
