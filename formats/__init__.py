"""Bytes to plain validated values and back. Nothing here scores or trains."""
