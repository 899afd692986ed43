"""Pure domain logic: types, static analysis, attribution and scores. No I/O, no async."""
