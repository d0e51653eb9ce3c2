"""Measures how often the reward agrees with judgements of which of two rebuilds looks closer to its target."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.agreement import labelling, pairs, report, sheets, vision
from benchmarks.agreement.labels import LABELS, Labels
from bridge.errors import BridgeError


def _sheets(arguments: argparse.Namespace) -> int:
    sheets.write_sheets(arguments.folder, range(pairs.COUNT), [arguments.order] if arguments.order else sheets.ORDERS)
    return 0


def _label(arguments: argparse.Namespace) -> int:
    numbers = pairs.half(arguments.half) if arguments.half else range(pairs.COUNT)
    ask = vision.connect(arguments.model, arguments.base_url, arguments.api)
    for done, _ in enumerate(labelling.label(ask, arguments.model, arguments.out, numbers), 1):
        if done % 10 == 0:
            print(f"{done} of {len(numbers)} pairs labelled", file=sys.stderr)
    return 0


def _report(arguments: argparse.Namespace) -> int:
    labels = Labels.load(arguments.labels)
    measured = report.measure(labels, pairs.half(arguments.half))
    print(f"The `{arguments.half}` half. Labels: {labels.labelled_by}\n\n{measured.table()}")
    if arguments.misses:
        print(f"\n{measured.misses()}")
    if not measured.meets_goal:
        print(f"The default version is under the goal of {report.GOAL:.0%}.", file=sys.stderr)
    return int(not measured.meets_goal)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.agreement", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("sheets", help="draw each pair beside its target")
    command.add_argument("folder", type=Path)
    command.add_argument("--order", choices=sheets.ORDERS, help="by default, both")
    command.set_defaults(run=_sheets)

    command = commands.add_parser("label", help="have a vision model label the pairs; run it again to go on")
    command.add_argument("--model", required=True)
    command.add_argument("--base-url", help=f"another server, whose key, if any, is in {vision.SERVER_KEY}")
    command.add_argument("--api", choices=("anthropic", "chat"), help="by default, it follows from the model's name")
    command.add_argument("--half", choices=("tune", "report"), help="by default, both")
    command.add_argument("--out", type=Path, required=True)
    command.set_defaults(run=_label)

    command = commands.add_parser("report", help="print the agreement; exits with 1 if the default misses its goal")
    command.add_argument("--labels", type=Path, default=LABELS)
    command.add_argument("--half", choices=("tune", "report"), default="report")
    command.add_argument("--misses", action="store_true", help="list the pairs that the default version gets wrong")
    command.set_defaults(run=_report)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(words)
    try:
        return int(arguments.run(arguments))
    except (BridgeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
