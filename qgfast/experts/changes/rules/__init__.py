"""The rules that align two texts and list what changed."""
