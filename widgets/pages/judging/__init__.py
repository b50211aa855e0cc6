"""The closer look at a network: its mistakes, and what it relies on."""
