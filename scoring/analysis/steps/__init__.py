"""Reads Gherkin and Python step definitions, and binds the one to the other."""
