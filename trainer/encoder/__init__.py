"""Training encoders: bags of words, a float student, its losses, and packing it into a file."""
