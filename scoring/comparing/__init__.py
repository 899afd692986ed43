"""This folder finds what changed between two runs, and whether it is more than noise."""
