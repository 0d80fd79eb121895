"""Measures the inspector, and takes its screenshot."""
