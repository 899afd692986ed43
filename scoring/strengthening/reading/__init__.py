"""Reads the code of a test, in Python or in a script, for what a change can build on."""
