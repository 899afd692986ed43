"""Readers that turn the files users have into tests."""
