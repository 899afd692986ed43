"""Follows each test through its jobs, which gives both the next jobs and the evidence so far."""
