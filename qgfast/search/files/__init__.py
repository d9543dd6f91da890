"""Deduplicate, mine, search and index files."""
