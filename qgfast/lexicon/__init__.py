"""Relations between words and their unigram weights: the builder and the lookup kernel."""
