"""Holds the events, one actor for each kind of work, and the coordinator that plans and dispatches jobs."""
