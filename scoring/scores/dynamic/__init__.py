"""This folder sets real runs against the static reviews. None of it has a weight in any score."""
