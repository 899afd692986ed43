"""Writes a run in the formats that other tools read, one file each."""
