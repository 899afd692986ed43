"""Holds what the model is told, and the formats in which it must answer."""
