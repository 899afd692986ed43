"""A small tea shop, on the standard library alone."""
