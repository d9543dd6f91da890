"""Boosted trees over the rules' features."""
