"""A program that draws SVGs with resvg under limits. It imports nothing of bridge's, so that it starts quickly.

It reads a line of JSON with the settings, then a line for each SVG, and answers each with a line of base64 PNG.
"""

import base64
import json
import resource
import sys
from contextlib import suppress

import resvg_py


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    for kind, most in ((resource.RLIMIT_AS, settings["bytes"]), (resource.RLIMIT_CPU, settings["seconds"])):
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(kind, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin.buffer:
        png = resvg_py.svg_to_bytes(json.loads(line), skip_system_fonts=True, font_files=settings["fonts"], dpi=96)
        sys.stdout.buffer.write(base64.b64encode(png) + b"\n")


if __name__ == "__main__":
    main()
