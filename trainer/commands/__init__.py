"""The commands that belong to no one kind of model."""
