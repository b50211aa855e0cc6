"""Plots and pictures that several panels and pages show."""
