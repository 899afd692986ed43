"""Studies use many runs to grade applications and to compare test writers."""
