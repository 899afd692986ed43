"""Holds a worker's main loop, and the process of each job.

This code and all that it imports is loaded by path under a private name (see `launch.py`), so its imports are relative.
It runs on the user's own interpreter, from Python 3.10 on. It needs only the standard library, the test's own runner
and driver, and `websocket`, which `launch.py` can lend.
"""
