"""The commands, each a thin use of the core. `cli.py` gives them their names."""
