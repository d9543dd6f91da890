"""Fit models: plans, splits and recipes."""
