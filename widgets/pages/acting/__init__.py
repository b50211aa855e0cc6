"""The views of an agent."""
