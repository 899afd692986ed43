"""The events, one actor for each kind of work, and the coordinator over pure fold, plan and score."""
