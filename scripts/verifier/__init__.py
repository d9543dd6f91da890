"""Tune the verifier from an NLI model, and export it. This needs PyTorch and transformers."""
