"""Whole documents: reading them, comparing them, and showing the difference."""
