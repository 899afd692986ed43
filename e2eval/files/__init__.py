"""Reads and writes the user's files safely."""
