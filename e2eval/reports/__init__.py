"""Makes the files and the closing table that a run leaves for people and programs."""
