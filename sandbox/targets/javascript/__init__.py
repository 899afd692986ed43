"""Holds what the targets in JavaScript share: the operators, and how a mutant is put behind a switch."""
