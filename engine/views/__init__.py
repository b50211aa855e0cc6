"""What the window's views need worked out, in the training thread."""
