"""Data flow shows what each step of a scenario does to the page, and where each checked value comes from."""
