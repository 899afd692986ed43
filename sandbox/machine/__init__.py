"""The coordinator's side of running tests: it finds Chrome and Python, and starts and confines workers."""
