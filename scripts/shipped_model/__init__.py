"""Rebuild the shipped model: `python -m scripts.shipped_model DATA WORDNET`."""
