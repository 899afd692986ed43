"""What researchers ask of many runs: grades of applications, and comparisons of test writers."""
