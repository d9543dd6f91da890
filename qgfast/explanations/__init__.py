"""Links and changes, shown as text and HTML."""
