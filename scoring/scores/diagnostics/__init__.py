"""Diagnostics are worth knowing about a suite, but never score (spec 2.8)."""
