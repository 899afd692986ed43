"""The agents that ask a model: their prompts, answer formats, client, prices and cache."""
