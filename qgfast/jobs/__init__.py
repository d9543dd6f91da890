"""Scoring and ranking of files: streaming, resuming, and Ray."""
