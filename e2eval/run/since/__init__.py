"""Narrows a run to what has changed since a Git ref."""
