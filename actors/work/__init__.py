"""Holds one actor for each kind of job, and the pool of workers that the browser jobs share."""
