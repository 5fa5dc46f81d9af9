"""Lexicons from translated texts: split into `units`, `alignment` with the English, then `entries`."""
