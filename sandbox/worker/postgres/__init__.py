"""Gives a worker a PostgreSQL server of its own, which lives and ends in the worker's folder."""
