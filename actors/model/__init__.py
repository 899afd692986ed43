"""Holds the agents that ask a model, with their client, prices and cache."""
