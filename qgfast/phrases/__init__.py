"""Fujita & Sato (2008): score rewrites of a phrase by grammaticality and similarity."""
