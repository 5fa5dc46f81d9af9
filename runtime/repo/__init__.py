"""Source trees: which files to read, where their functions lie, and searching them."""
