"""This folder turns a test's evidence into scores, gates and a risk class."""
