"""Starts a run, and reads a run's folder."""
