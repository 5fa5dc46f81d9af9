"""Training a gate."""
