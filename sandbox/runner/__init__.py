"""The part of a worker that runs beside the step code.

It is loaded by path under a private name (see `launch.py`), so its imports are relative, and it needs
only the standard library, Behave, Selenium and `websocket`, which `launch.py` can lend. It runs on a user's
own interpreter too: Python 3.10, Behave 1.2.6 and Selenium 4.0, or later ones.
"""
