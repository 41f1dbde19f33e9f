"""Clocks that the tests control, so that no test of a time limit depends on the machine's speed."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from cpcompare.execution.worker import watchdog
from cpcompare.search.tally import Tally

LIMIT_S = 600  # for these tests to ask for. It never passes by itself.
SOME_WORK_S = 0.3  # of processor time, which a stall of the machine does not use up


def after_some_work(tally):
    return time.process_time() > vars(tally).setdefault("work_began", time.process_time()) + SOME_WORK_S


def install(condition, setter=setattr):
    def elapsed_s(tally):
        if not vars(tally).get("is_up") and not tally.stopped and condition(tally):
            tally.is_up = True
        return min(tally.task.time_limit, LIMIT_S) if vars(tally).get("is_up") else 1e-6

    setter(Tally, "elapsed_s", property(elapsed_s))
    setter(watchdog, "LONGEST_SLEEP_S", 0.01)


@contextmanager
def time_up_when(condition):
    """For a run in this process: its clock stands still until `condition(tally)` holds, and then its limit is up."""
    with pytest.MonkeyPatch.context() as patch:
        install(condition, patch.setattr)
        yield


@contextmanager
def time_up_after_some_work():
    """As `time_up_when(after_some_work)`, in the workers that start within the block too."""
    with time_up_when(after_some_work), tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        Path(folder, "sitecustomize.py").write_text("from tests.clocks import *\ninstall(after_some_work)")
        patch.syspath_prepend(folder)
        yield


@contextmanager
def killed_when(condition):
    """The command's own clock leaps past every limit, once `condition()` holds and the worker has fallen silent."""
    from cpcompare.execution.workers import Workers

    def receive(workers, process, stamps):
        held = condition()
        if (reply := usual(workers, process, stamps)) is None and held:
            process.waited_s += 2 * LIMIT_S
        return reply

    usual = Workers._receive
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "_receive", receive)
        yield
