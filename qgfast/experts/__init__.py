"""The experts that stand beside the grammar, and their product."""
