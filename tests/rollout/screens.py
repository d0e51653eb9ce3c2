"""Episodes whose screen is only a row of pictures, so that hundreds of steps take no desktop."""

import io
import json

import PIL.Image

from bridge.actions import parse_batch
from bridge.actions.types import Screen
from bridge.client import AsyncClient
from bridge.protocol.episodes import Step
from bridge.rollout import models
from bridge.rollout.player import Player
from bridge.rollout.results import Outcome
from bridge.rollout.setup import Setup
from bridge.storage.recorder import Recorder
from tests.rollout.model_server import Say, calling


def png(size):
    buffer = io.BytesIO()
    PIL.Image.new("1", size).save(buffer, "PNG")
    return buffer.getvalue()


def click(request, x=600, y=400):
    """In the words of the tool that the request declares."""
    kind = request["tools"][0].get("type")
    if kind == "computer":
        return Say(calls=[("computer", [{"type": "click", "button": "left", "x": x, "y": y}])])
    if kind.startswith("computer_2"):
        return calling("computer", action="left_click", coordinate=[x, y])
    return calling("left_click", coordinate=[x, y])


class PicturedEpisode:
    """Its actions are checked, and change nothing. The rest is a real episode's."""

    def __init__(self, real, steps, screen, reference, frame_bytes):
        self._real, self._reference, self._steps = real, reference, 0
        self._blank = png(screen).ljust(frame_bytes, b"\0")
        self.info = real.info.model_copy(update={"has_reference": bool(reference)})
        self.max_steps, self.screen, self.first_screenshot = steps, screen, self._blank

    def __getattr__(self, name):
        return getattr(self._real, name)

    async def reference(self):
        return self._reference

    async def act(self, item, dialect):
        parse_batch([item], dialect, Screen(*self.screen))
        self._steps += 1
        return Step(step=self._steps, screenshot=self._blank + json.dumps(self._steps).encode())


async def play(service, folder, name, *, steps, screen=(1280, 800), reference=None, frame_bytes=0, **options):
    setup, outcome = Setup.parse(name, **options), Outcome(app="none", task="postcard", attempt=1)
    model, recorder = models.connect(setup, None), Recorder(folder)
    try:
        async with (
            AsyncClient(service.url, service.token) as client,
            client.episode(task="postcard", surface="tools") as real,
        ):
            reference = None if setup.mode == "description" else reference or png((1000, 700))
            episode = PicturedEpisode(real, steps, screen, reference, frame_bytes)
            await Player(setup, model, episode, outcome).play(recorder)
    finally:
        await model.close()
        await recorder.close()
    return outcome
