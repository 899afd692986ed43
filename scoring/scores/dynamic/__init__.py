"""What real runs say about the static reviews. None of it has a weight in any score."""
