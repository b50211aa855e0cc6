"""Methods that learn from reward, each with its losses and its way of exploring."""
