"""The changes expert: what a rewrite altered, and a learned score over those findings."""
