"""Training an encoder for a fixed menu of labels."""
