"""Training: the run, its state, and the trainer that moves it on."""
