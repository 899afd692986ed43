"""Typed messages between actors, the event log and limits on concurrency. Knows nothing about tests."""
