"""What the views of an agent need worked out."""
