"""Walks each test through its jobs. The walk gives both the next jobs and the evidence so far."""
