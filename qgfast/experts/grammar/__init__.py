"""Das & Smith's quasi-synchronous grammar: inference, parameters and the base grammar."""
