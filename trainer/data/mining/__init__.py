"""Training pairs from source code."""
