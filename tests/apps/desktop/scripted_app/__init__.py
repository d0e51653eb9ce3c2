"""Sent to a desktop as an app without a window. Its document is JSON: what each request will do, in turn."""

import json
import os
import subprocess
import sys

from desktop.app import HOME, Fault, GuestApp

CACHE = HOME / ".cache/scripted"


def work(cpu_s):
    return [sys.executable, "-S", "-c", f"import time\nwhile time.process_time() < {cpu_s}: pass"]


class Scripted(GuestApp):
    name, quiet_s = "Scripted", 0.05
    caches = (CACHE,)

    def make_caches(self):
        CACHE.parent.mkdir(exist_ok=True)
        CACHE.write_bytes(os.urandom(16))

    def start(self, blank):
        self.launch(["sleep", "600"])
        return "1"

    def load(self, document, untouched):
        self._script = json.loads(document)

    def check_document(self):
        pass

    def _next(self):
        match self._script.pop(0):
            case ["work", cpu_s]:
                subprocess.run(work(cpu_s), check=True)
            case ["orphan", cpu_s]:
                subprocess.run(["sh", "-c", '"$@" &', "sh", *work(cpu_s)], check=True)
            case ["sees", pid]:
                return b"%d" % os.path.exists(f"/proc/{pid}")
            case "show cache":
                return CACHE.read_bytes()
            case "spoil cache":
                CACHE.write_bytes(b"spoilt")
            case "block":
                self.process.wait()
            case "refuse":
                raise Fault("it would rather not")
            case "err":
                raise KeyError("a slip")
        return b"done"

    def read(self):
        return {"warnings": []}, self._next()

    def export(self, width, height):
        return self._next()

    def convert(self, document, job):
        return [self._next()]


create = Scripted
