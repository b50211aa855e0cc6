"""What is worked out to show a generative method at work."""
