"""The semantic expert: a small network over aligned words, run in integers."""
