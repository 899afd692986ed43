"""A picture shows the part of a page that a missed fault changes, with that fault or without it."""

from typing import NamedTuple

from scoring.model.reviews import Artifact
from scoring.model.values import Value


class Box(NamedTuple):
    """Each side is a percentage of the picture's width or height."""

    left: float
    top: float
    width: float
    height: float


class Picture(Value):
    image: Artifact
    box: Box
    """It surrounds the element that differs, or else the nearest one around its place."""


class PicturePair(Value):
    original: Picture
    mutated: Picture
