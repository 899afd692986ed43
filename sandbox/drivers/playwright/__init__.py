"""Gives Playwright for Python our Chrome, and follows what it tells that browser."""
