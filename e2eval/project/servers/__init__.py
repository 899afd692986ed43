"""Guesses from a project's files how its servers start, for `e2eval init`. Nothing here runs any of them."""
