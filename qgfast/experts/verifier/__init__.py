"""The verifier: a small transformer that careful mode asks about unsure pairs."""
