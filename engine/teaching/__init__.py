"""Lessons: what each step sets up, whether its goal is met, and what is locked."""
