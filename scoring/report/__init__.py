"""This folder builds `evaluation.json`. Each module has a part of the format and the function that fills it."""
