"""Reads an application's HTML and JavaScript with parsers."""
