"""Search, mine and deduplicate collections: vectors propose pairs, and a model judges them."""
