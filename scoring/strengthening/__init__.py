"""From what a test overlooked to a change of its code, and from a run of that change to its proof."""
