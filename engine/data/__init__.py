"""From generated points or a file to the numbers that a network trains on."""
