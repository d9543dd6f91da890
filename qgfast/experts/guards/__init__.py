"""Checks that fail a pair whatever the experts say: terms, language and links."""
