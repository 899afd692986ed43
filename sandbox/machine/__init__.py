"""This is the coordinator's side of running tests. It finds Chrome and Python, and starts and confines workers."""
