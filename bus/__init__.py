"""Provides typed messages between actors, the event log and limits on concurrency. It knows nothing about tests."""
