"""Whether a set can still be played exactly, and the copies of its tasks that keep it so."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from bridge.apps import get_app
from bridge.errors import BridgeError, InvalidInput, SetupError
from bridge.protocol.evalsets import FILE_NAME, Evalset, FrozenEpisode, file_of
from bridge.scoring.modes import VERSIONS
from bridge.surfaces import SURFACES
from bridge.tasks import Catalog, Task
from bridge.tasks.copies import TaskCopies
from bridge.tasks.grading import renderer_versions


class FrozenTasks:
    """A set's tasks: from beside its file if it was exported, and otherwise from the home."""

    def __init__(self, source: str | Path, home: Path) -> None:
        self.evalset = Evalset.load(source)
        self._beside, self._home = TaskCopies(file_of(source).parent), home

    def episodes(self, quick: bool, apps: Sequence[str] | None) -> list[FrozenEpisode]:
        """Of the apps, if any are named."""
        episodes = self.evalset.select(quick)
        names = [get_app(app).name for app in apps or ()]
        if lacking := set(names) - {episode.app for episode in episodes}:
            raise InvalidInput(f"{self.evalset.label} has no episode in {', '.join(sorted(lacking))}")
        return [episode for episode in episodes if not names or episode.app in names]

    def task(self, episode: FrozenEpisode) -> Task:
        if self._beside.has(episode.digest):
            return self._beside.get(episode.digest, episode.task)
        return Catalog(self._home).exactly(episode.task, episode.digest)

    def problems(self, episodes: Sequence[FrozenEpisode], progress: Callable[[], None] = lambda: None) -> list[str]:
        found = [
            f"the set was frozen with {name} {then}, and this machine has {now}, so rewards may differ"
            for name, then in self.evalset.renderer.items()
            if (now := renderer_versions().get(name)) != then
        ]
        for episode in episodes:
            try:
                if SURFACES[episode.surface].needs_app:
                    get_app(episode.app)
                if episode.reward_version not in VERSIONS:
                    raise InvalidInput(f"this release has no reward version {episode.reward_version}")
                self.task(episode)
            except BridgeError as error:
                found.append(str(error))
            progress()
        return list(dict.fromkeys(found))

    def install(self) -> int:
        """Gives the home the copies that lie beside the file, for its service to play. Returns how many were new."""
        kept = TaskCopies.of_home(self._home)
        digests = {episode.digest: episode for episode in self.evalset.episodes}
        new = [one for digest, one in digests.items() if self._beside.has(digest) and not kept.has(digest)]
        for episode in new:
            kept.put(self.task(episode))
        return len(new)

    def export(self, folder: Path, progress: Callable[[], None] = lambda: None) -> None:
        """The set's file is written last, so a folder that has it is whole."""
        if (file := folder / FILE_NAME).exists() and Evalset.load(file).label != self.evalset.label:
            raise InvalidInput(f"{folder} holds another evaluation set; choose another --out")
        for episode in self.evalset.episodes:
            TaskCopies(folder).put(self.task(episode))
            progress()
        save(self.evalset, file)


def save(evalset: Evalset, file: Path) -> None:
    partial = file.with_name(f".{file.name}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(evalset.text())
        partial.replace(file)
    except OSError as error:
        raise SetupError(f"cannot write {file}: {error.strerror}") from None
