"""What every search shares: parse the query, measure candidates, score them, put exact matches first."""
