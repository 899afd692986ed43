"""This folder holds the types that the log and the reports store. It imports no other folder."""
