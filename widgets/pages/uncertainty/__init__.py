"""The views of the Uncertainty tab."""
