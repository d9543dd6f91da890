"""A corpus, read and indexed for the contexts of phrases."""
