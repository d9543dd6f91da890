"""Formatted files, turned into text."""
