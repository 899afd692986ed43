"""Holds whatever touches an application or runs a test: browsers, workers and mutants."""
