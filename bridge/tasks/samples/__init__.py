"""The sample tasks. Every name, place and picture in them is made up."""

from bridge.tasks.samples import banners, cards, posters, stories
from bridge.tasks.samples.sketch import SAMPLES

__all__ = ["SAMPLES", "banners", "cards", "posters", "stories"]
