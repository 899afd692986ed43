"""Rebuilds the pages that inspections saw, and puts questions to them."""
