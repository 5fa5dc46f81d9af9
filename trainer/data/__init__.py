"""Training data: readers, splits and mining."""
