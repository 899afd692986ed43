"""What is worth knowing about a suite, and never scores (spec 2.8)."""
