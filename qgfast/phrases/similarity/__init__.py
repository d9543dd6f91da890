"""Compare phrases by their contexts and by their words."""
