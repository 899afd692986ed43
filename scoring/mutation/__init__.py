"""What mutants say about tests: their verdicts, their visible effects and the three mutation scores."""
