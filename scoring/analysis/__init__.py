"""Static analysis finds what can be told about a test without running or importing its code."""
