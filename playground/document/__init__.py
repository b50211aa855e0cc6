"""The open work, and the threads that train, save and analyse it."""
