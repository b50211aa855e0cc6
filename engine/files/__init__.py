"""Presets, saved runs and exports."""
