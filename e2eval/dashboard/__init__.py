"""`e2eval serve`: the report's pages over a folder of runs."""
