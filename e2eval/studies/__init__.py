"""The researchers' commands, which compare several runs or judges."""
