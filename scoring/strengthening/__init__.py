"""Turns what a test overlooked into a change of its code, and judges that change by a run of it."""
