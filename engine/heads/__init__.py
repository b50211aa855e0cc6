"""What is predicted: the output layer, its targets, its scores and its answers."""
