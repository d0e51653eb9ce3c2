"""Plays an episode through Gymnasium. It needs `bridge up`, and `pip install gymnasium pillow`."""

import gymnasium

with gymnasium.make("bridge.adapters.gymnasium:bridge/Design-v0", app="inkscape", task="postcard") as env:
    observation, info = env.reset(seed=0)
    print(info["task"], observation["screen"].shape)
    band = {"action": "left_click_drag", "start_coordinate": [236, 530], "coordinate": [1074, 703]}
    for action in ({"action": "key", "text": "r"}, band, "submit"):
        observation, reward, terminated, truncated, info = env.step(action)
    print("reward", reward)
