"""What the desktop foresees of a program's sleep. Too long a time would mean a stale frame."""

import ctypes.util
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from apps.desktop import glib, processes, sleep

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/syscall"), reason="the kernel hides system calls")

GLIB = """
import ctypes
glib = ctypes.CDLL("libglib-2.0.so.0")
glib.g_main_loop_new.restype = ctypes.c_void_p
again = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: 1)
for priority, interval_ms in {timers}:
    glib.g_timeout_add_full(priority, interval_ms, again, None, None)
print(flush=True)
glib.g_main_loop_run(ctypes.c_void_p(glib.g_main_loop_new(None, 0)))
"""
THREAD = """
import os, select, threading, time
def work():
    print(flush=True)
    {work}
threading.Thread(target=work).start()
select.poll().poll(900_000)
"""


@contextmanager
def running(monkeypatch, program):
    with subprocess.Popen([sys.executable, "-Sc", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            for module in (sleep, processes):
                monkeypatch.setattr(module, "own_pids", lambda: [child.pid])
            assert child.stdout.readline()
            yield
        finally:
            child.kill()


def longest_foreseen_s(tick_s=0, looks=1000):
    """It is 0 until the program has gone to sleep."""
    seen = []
    while len(seen) < looks and sum(map(bool, seen)) < 10:
        time.sleep(0.005)
        seen.append(sleep.all_sleep_s(tick_s))
    return max(seen)


@pytest.mark.parametrize(
    ("work", "sleep_s"),
    [
        ("os.read(0, 1)", 900),
        ("threading.Event().wait()", 900),
        ("threading.Event().wait(300)", 300),
        ("select.poll().poll(300_000)", 300),
        ("select.epoll().poll(300)", 300),
    ],
)
def test_the_shortest_timeout_of_any_thread_counts(monkeypatch, work, sleep_s):
    with running(monkeypatch, THREAD.format(work=work)):
        assert sleep_s - 60 < longest_foreseen_s() <= sleep_s


@pytest.mark.parametrize("work", ["while True: pass", "time.sleep(300)"])
def test_nothing_is_foreseen_of_work_or_of_an_unknown_wait(monkeypatch, work):
    with running(monkeypatch, THREAD.format(work=work)):
        assert longest_foreseen_s(looks=30) == 0


def test_a_hidden_program_is_not_taken_for_a_sleeping_one(monkeypatch):
    monkeypatch.setattr(sleep, "own_pids", lambda: [2**30])
    assert sleep.all_sleep_s() is None


@pytest.fixture
def known_glib():
    if not (library := ctypes.util.find_library("glib-2.0")):
        pytest.skip("GLib is not installed")
    if ctypes.c_uint.in_dll(ctypes.CDLL(library), "glib_minor_version").value > 74:
        pytest.skip("a later GLib may keep its timers in another way")


@pytest.mark.parametrize("priority", [-100, 0, 200])
def test_a_timer_is_seen_behind_a_tick(monkeypatch, known_glib, priority):
    with running(monkeypatch, GLIB.format(timers=[(0, 900_000), (0, 33), (priority, 300_000)])):
        assert 240 < longest_foreseen_s(tick_s=0.033) <= 300
        assert longest_foreseen_s() <= 0.033


@pytest.mark.parametrize("timers", [[(0, 33), (0, 33)], [(0, 20)], [(0, 33), (200, 20)]])
def test_only_the_one_tick_is_overlooked(monkeypatch, known_glib, timers):
    with running(monkeypatch, GLIB.format(timers=timers)):
        assert longest_foreseen_s(tick_s=0.033) <= 0.033


def test_another_layout_leaves_the_tick_in_sight(monkeypatch, known_glib):
    monkeypatch.setattr(glib, "_SOURCE_LISTS", glib.struct.Struct("56xQ"))
    with running(monkeypatch, GLIB.format(timers=[(0, 33), (0, 300_000)])):
        assert 0 < longest_foreseen_s(tick_s=0.033) <= 0.033
