"""`evaluation.json`, level by level: each module has a part of the format and the function that fills it."""
