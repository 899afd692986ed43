"""The researchers' commands compare several runs or judges."""
