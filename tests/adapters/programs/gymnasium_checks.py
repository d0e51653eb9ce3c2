"""Gymnasium's own checker, a vector of environments, dense rewards and a fault."""

import json

import gymnasium
from gymnasium.utils.env_checker import check_env

from bridge.adapters.gymnasium import DesignEnv
from bridge.client import Client
from bridge.errors import BridgeError

RECT = {"action": "add_shape", "shape": "rect", "x": 0, "y": 420, "width": 900, "height": 180, "fill": "#222"}
BAND = [{"action": "key", "text": "r"}, {"action": "left_click_drag", "start_coordinate": [236, 530]}]
BAND[1]["coordinate"] = [1074, 703]

with gymnasium.make("bridge/Design-v0", split="samples", surface="tools", render_mode="rgb_array") as env:
    check_env(env.unwrapped, skip_render_check=True)
    tasks = [env.reset(seed=seed)[1]["task"] for seed in (1, 1, 2)]

with DesignEnv(task="postcard", surface="tools", reward_mode="dense") as env:
    env.reset()
    steps = [env.step(action) for action in (RECT, {"action": "juggle"}, "submit")]
    dense = [(reward, ended, info["refused"]) for _, reward, ended, _, info in steps]

vector = gymnasium.vector.SyncVectorEnv([lambda: DesignEnv(app="inkscape", task="postcard")] * 2)
shape = vector.reset(seed=0)[0]["screen"].shape
rewards = vector.step(([*BAND], "submit"))[1].tolist()
rewards[0] = vector.envs[0].step("submit")[1]
vector.close()

with DesignEnv(task="postcard", surface="tools") as env, Client() as client:
    env.reset()
    client.attach(env._member.session.episode.id).close()
    try:
        fault = env.step(RECT)[1]
    except BridgeError as error:
        fault = error.code

print(json.dumps({"tasks": tasks, "dense": dense, "shape": shape, "rewards": rewards, "fault": fault}))
