"""A Behave project as it lies in a user's folder. Nothing here imports its code."""
