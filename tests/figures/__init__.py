"""Measures of route quality, taken through the daemon with its default settings."""
