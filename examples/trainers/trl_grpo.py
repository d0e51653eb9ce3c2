"""Trains a vision model with TRL's GRPO. With `bridge up inkscape --max 8` running, and `pip install trl pillow`:

    python trl_grpo.py Qwen/Qwen3-VL-2B-Instruct

With no model named, it plays one scripted rollout as the trainer would, which needs neither TRL nor a GPU.
"""

import asyncio
import sys

from bridge.adapters.trl import DesignEnvironment, rows_of


def train(model: str) -> None:
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    rows = rows_of(split="edits:train", count=1000, app="inkscape", difficulty="easy", max_steps=15)
    config = GRPOConfig(output_dir="grpo", num_generations=8, max_completion_length=24_000, report_to="none")
    GRPOTrainer(
        model, args=config, train_dataset=Dataset.from_list(rows), environment_factory=DesignEnvironment
    ).train()


def try_out() -> None:
    environment = DesignEnvironment()
    environment.reset(**rows_of(tasks="postcard", app="inkscape")[0])

    async def draw() -> None:
        await environment.computer("key", text="r")
        await environment.computer("left_click_drag", start_coordinate=[236, 530], coordinate=[1074, 703])

    asyncio.run(draw())
    print("reward", environment.get_reward())


if __name__ == "__main__":
    train(sys.argv[1]) if sys.argv[1:] else try_out()
