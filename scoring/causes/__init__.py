"""This folder finds why a test failed, and whether the elements that it looks for exist."""
