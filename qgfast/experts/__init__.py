"""The experts that stand beside the grammar: overlap, and changes of meaning."""
