"""What the window and the commands share: messages, slow tasks, preferences and signals."""
