"""Train the semantic network. This needs PyTorch."""
