"""Texts of several sentences: cutting them into pieces, and finding which pieces correspond."""
