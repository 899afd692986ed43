"""The part of a worker that runs beside the step code.

It is loaded by path under a private name (see `launch.py`), so its imports are relative, and it needs
only the standard library, Behave, Selenium and what Selenium itself requires.
"""
