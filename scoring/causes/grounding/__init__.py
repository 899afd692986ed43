"""Selector Grounding checks whether what a test looks for exists in the application."""
