"""Holds the events, the keys of their jobs, and the state that they fold into."""
