"""A worker's parent, which clears away its processes and its temporary files however it or the command ends.

Its argument is a socket to the command. That closes when the worker is to end, or when the command has died, even by
`kill -9`. The keeper writes the worker's process number there, and last its exit status.
"""

import gc
import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress

from cpcompare.interpreter import no_garbage_collection
from cpcompare.processes.family import Offspring


def main() -> None:
    lifeline, folder, offspring = int(sys.argv[1]), tempfile.mkdtemp(prefix="cpcompare-"), Offspring()
    if worker := os.fork():
        try:
            with offspring:
                _keep(worker, lifeline)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
    os.close(lifeline)
    os.setpgid(0, 0)  # so that a solver which signals its whole group spares the keeper
    os.environ["TMPDIR"] = tempfile.tempdir = folder
    with no_garbage_collection():
        from cpcompare.execution.worker.main import serve

        gc.freeze()  # or the next collection would scan all that has been imported

    serve()


def _keep(worker: int, lifeline: int) -> None:
    def end_the_worker_when_told() -> None:
        with suppress(OSError):
            os.read(lifeline, 1)
        with suppress(OSError):
            os.kill(worker, signal.SIGKILL)

    def tell(number: int) -> None:
        with suppress(OSError):
            os.write(lifeline, b"%d\n" % number)

    for stop in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):  # a batch system sends these to every process
        signal.signal(stop, signal.SIG_IGN)
    for pipe in (0, 1):  # they are the worker's
        os.dup2(os.open(os.devnull, os.O_RDWR), pipe)
    tell(worker)
    threading.Thread(target=end_the_worker_when_told, daemon=True).start()
    tell(os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)


if __name__ == "__main__":
    main()
