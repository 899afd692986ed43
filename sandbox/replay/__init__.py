"""Runs one test under many mutants in one browser, and runs the test's own code only for answers that are new."""
