"""Each command is a thin use of the core. `cli.py` gives them their names."""
