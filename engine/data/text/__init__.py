"""Text as data: its tokens, their numbers, and the rows that a network learns from."""
