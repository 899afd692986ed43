"""Holds the five semantic reviews: what a judge is shown, what it answers, and how its evidence is checked."""
