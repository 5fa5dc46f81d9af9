"""The gate: whether a helper is worth calling for a query, decided before any of its work is done."""
