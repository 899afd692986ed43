"""Serves the report's pages for a folder of runs, as `e2eval serve`."""
