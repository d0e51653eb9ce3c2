"""What the service says of an episode as it begins."""

from __future__ import annotations

import time
from dataclasses import asdict

from bridge.protocol.episodes import Info
from bridge.protocol.ids import new_episode_id
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.preparation import PreparedEpisode
from bridge.tasks.budget import default_steps


def info_for(prepared: PreparedEpisode, options: EpisodeOptions, node: str, parent: Info | None = None) -> Info:
    surface, target = prepared.parts.surface, prepared.parts.judge.target
    max_steps = parent.max_steps if parent else options.max_steps or default_steps(target.task)
    brief = prepared.parts.materials.brief.text
    budget = f"After {max_steps} steps it is submitted as it is."
    info = Info(
        id=new_episode_id(node),
        app=prepared.app or options.surface,
        task=target.task.id,
        kind=target.task.kind,
        difficulty=prepared.parts.materials.difficulty,
        split=target.task.split,
        **options.model_dump(include={"mode", "surface", "coordinates", "reward_mode"}),
        max_steps=max_steps,
        instructions=f"{brief}\nSubmit when you are done; there is no need to save. {budget}",
        has_reference=bool(prepared.parts.materials.brief.reference),
        screen=asdict(surface.size),
        canvas=(target.task.design.width, target.task.design.height),
        appearance=prepared.appearance,
        versions=target.versions(surface.version, prepared.parts.materials.digest),
        started=time.time(),
        ceiling=prepared.ceiling.reward,
        ceiling_cause=prepared.ceiling.cause,
    )
    if not parent:
        return info
    inherited = parent.model_dump(include={"step", "expert", "target_written", "person_steps"})
    return info.model_copy(update=inherited | {"parent": parent.id, "forked_at": parent.step})
