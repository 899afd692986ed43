"""The types that the log and the reports store. This folder imports no other."""
