"""Holds a worker's dealings with the operating system: processes, ports, copies and clocks."""
