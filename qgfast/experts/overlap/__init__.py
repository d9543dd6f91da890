"""The overlap expert, p_L."""
