"""A run owns its processes and its cores, and its figures cover them all."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from cpcompare import Model, compare, load
from cpcompare.execution import cores, monitor, workers
from cpcompare.execution.cores import Allocation, Cores
from cpcompare.execution.job import Job
from cpcompare.execution.messages import Started
from cpcompare.execution.run import Run, Status
from cpcompare.processes.family import Offspring, is_running
from cpcompare.processes.usage import MEGABYTE, PeakMemory, waiting_seconds
from cpcompare.search.task import Task
from cpcompare.solvers.spec import SolverSpec
from tests.clocks import LIMIT_S, killed_when
from tests.helpers import LONGEST_WAIT_S, command, wait_until, write, write_solver

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can do this")
on_two_cores = pytest.mark.skipif(len(cores.physical_cores()) < 2, reason="it needs two cores")

PYTHON = f"{sys.executable} -S -c"
DONE = "echo =====UNSATISFIABLE====="
ESCAPES = f"""({PYTHON} 'import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(999)' > pid &)
until [ -s pid ]; do sleep 0.01; done"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(script):
    Path(write(Path("mine"), f"#!/bin/sh\n{script}\n")).chmod(0o755)
    return write(Path("mine.toml"), 'reads = "flatzinc"\ncommand = ["./mine", "{instance}"]')


def result(solver, **options):
    return compare(Model(), [solver], first=True, **options).results[0]


def holding(megabytes, then="time.sleep(999)"):
    return f"""{PYTHON} 'import os, time; held = b"x" * {megabytes * MEGABYTE}; {then}'"""


def has_escaped():
    return is_running(int(Path("pid").read_text()))


def test_a_program_that_never_falls_silent_is_held_to_the_memory_limit_and_leaves_nothing():
    chatter = "while :; do echo % more; sleep 0.002; done"
    mine = result(program(f"{ESCAPES}\n{holding(60)} & {holding(60)} & {chatter}"), memory_limit=100)
    assert (mine.status, has_escaped()) == ("memory", False)
    assert 100 < mine.peak_mb < 150 and mine.cpu_s > 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_command_leaves_no_orphan_and_no_temporary_file(stop, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    solver = program(f'{ESCAPES}\ntouch "$TMPDIR/its own" ready; sleep 999')
    words, environment = command("run", "queens", "--first", "-s", solver), os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL) as process:
        wait_until(Path("ready").exists)
        assert len(list(temporary.rglob("*.fzn"))) == len(list(temporary.rglob("its own"))) == 1
        process.send_signal(stop)
    if stop == signal.SIGKILL:
        wait_until(lambda: not any(temporary.iterdir()))
    assert (has_escaped(), list(temporary.iterdir())) == (False, [])


@pytest.mark.parametrize("ending", ["return right", "os.abort()", "os.killpg(0, signal.SIGKILL)"])
def test_what_a_python_solver_leaves_ends_with_its_run(ending):
    body = f"""
        if len(problem.variables) == 4:
            os.system("rm -f pid\\n" + {ESCAPES!r})
            {ending}
        tally.figures["survived"] = __import__("psutil").pid_exists(int(open("pid").read()))
        return right
    """
    comparison = compare("queens", [write_solver(Path("mine.py"), body)], params={"n": [4, 5]}, first=True)
    assert comparison.results[1].figures == {"survived": False}


def test_orphans_are_found_where_they_cannot_be_adopted():
    script = f"""
from cpcompare.processes import family
family.ADOPTS_ORPHANS = family.LISTS_CHILDREN = False
with family.Offspring() as offspring:
    family.os.system({ESCAPES!r})
    print(offspring.descendants(), offspring.members())"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=LONGEST_WAIT_S)
    assert printed == f"[] [{int(Path('pid').read_text())}]\n"
    wait_until(lambda: not has_escaped())


def test_processes_that_keep_starting_others_are_all_ended():
    with Offspring() as offspring, subprocess.Popen(["sh", "-c", "for _ in $(seq 500); do (sleep 999 &); done"]):
        wait_until(lambda: len(offspring.members()) > 5)
        assert (offspring.end(), offspring.members()) == (True, [])


def test_the_kernels_mark_shows_a_peak_at_the_last_moment():
    solver = program(f"{holding(150, 'os._exit(0)')}; {DONE}")
    (mine,) = compare(Model(), [solver], first=True, repeats=3).results
    assert all(150 < run.peak_mb < 165 for run in mine.timed)
    assert result(solver, memory_limit=149).status == "memory"


@on_linux
def test_a_small_program_is_not_charged_for_the_worker_that_starts_it():
    (mine,) = compare(Model(), [program(DONE)], first=True, repeats=5).results
    assert max(run.peak_mb for run in mine.timed) < 2


@on_linux
def test_pages_that_forks_share_count_once():
    forking = holding(50, 'os.fork(); os.fork(); own = b"y" * 2**23; print(flush=True); time.sleep(999)')
    with Offspring() as offspring, subprocess.Popen(forking, shell=True, stdout=subprocess.PIPE) as process:
        process.stdout.read(4)
        peak = PeakMemory()
        peak.sample(offspring.members())
        offspring.end()
    assert 50 + 4 * 8 < peak.bytes / MEGABYTE < 100


BURN = "import time\nwhile time.process_time() < 0.2: pass\nprint(flush=True)\ntime.sleep(999)"


@pytest.mark.parametrize("ending", ["return right", "open('hung', 'w'); ctypes.PyDLL(None).sleep(999)"])
def test_processor_time_includes_a_process_that_nobody_waits_for(ending):
    body = (
        f"subprocess.Popen([sys.executable, '-Sc', {BURN!r}], stdout=-1).stdout.readline(); tally.nodes = 1; {ending}"
    )
    with killed_when(Path("hung").exists):
        assert 0.17 < result(write_solver(Path("mine.py"), body), time_limit=LIMIT_S).cpu_s < 0.39


@on_linux
@on_two_cores
@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_is_confined_to_as_many_cores_as_it_has_threads(threads):
    source = """
        import os, subprocess, sys
        from cpcompare import Solver
        class Mine(Solver):
            def __init__(self, threads: int = 1):
                self.threads = threads
            def solutions(self, problem, tally):
                child = subprocess.check_output([sys.executable, "-Sc", "import os; print(*os.sched_getaffinity(0))"])
                tally.figures["cores"] = [sorted(os.sched_getaffinity(0)), sorted(map(int, child.split()))]
                tally.nodes = 1
                return [()]
    """
    mine = result(f"{write(Path('mine.py'), source)}:threads={threads}")
    assert (mine.threads, len(mine.cores), mine.figures["cores"]) == (threads, threads, [mine.cores] * 2)


@pytest.fixture
def hybrid_processor(tmp_path, monkeypatch):
    """Two fast cores of two hardware threads each, and a slow one of one."""
    for number, (siblings, speed) in enumerate([("0", 3), ("1,3", 5), ("2,4", 5), ("1,3", 5), ("2,4", 5)]):
        for name, text in [("topology/thread_siblings_list", siblings), ("cpufreq/cpuinfo_max_freq", speed)]:
            (file := tmp_path / f"cpu{number}" / name).parent.mkdir(parents=True)
            file.write_text(f"{text}\n")
    monkeypatch.setattr(cores, "PROCESSORS", tmp_path)
    monkeypatch.setattr(cores, "CLAIM", f"\0cpcompare-test-{os.getpid()}-{{}}")
    monkeypatch.setattr(cores, "_first_number", cores._first_number.__wrapped__)
    monkeypatch.setattr(cores, "_current_processor", lambda: 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(5)))


@on_linux
def test_runs_get_whole_fast_cores_and_commands_keep_apart(hybrid_processor):
    with Cores().allocated(1, print) as first, Cores().allocated(1, print) as second:
        assert (first, second.owned) == (Allocation((1,), (1, 3), (0, 2, 4)), (2, 4))
    with Cores().allocated(4, print) as wide:
        assert wide == Allocation((0, 1, 2, 3), (0, 1, 2, 3, 4), ())


@on_linux
def test_a_run_waits_until_its_cores_are_free(hybrid_processor):
    shared, is_waiting, order = Cores(jobs=2), threading.Event(), []

    def second():
        with shared.allocated(2, is_waiting.set):
            order.append("second")

    with shared.allocated(2, print):
        (thread := threading.Thread(target=second)).start()
        assert is_waiting.wait(LONGEST_WAIT_S)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


@on_linux
@pytest.mark.parametrize(("processes", "is_flagged"), [(1, False), (3, True)])
def test_a_program_that_keeps_more_threads_busy_than_it_declares_is_flagged(processes, is_flagged, monkeypatch):
    samples, runnable = [], monitor.runnable_threads

    def counted(pids):
        samples.append(runnable(pids))
        if len(samples) > 2 * monitor.FEWEST_SAMPLES:
            Path("enough").touch()
        return samples[-1]

    monkeypatch.setattr(monitor, "runnable_threads", counted)
    spinning = "(until [ -e enough ]; do :; done) & " * processes
    assert result(program(f"{spinning} wait; {DONE}")).used_extra_threads == is_flagged


@pytest.mark.parametrize(
    ("owned", "busy", "own_s", "is_alone", "shares", "was_disturbed"),
    [
        ((0,), [10, 0.1], 10, True, (0, 0), False),
        ((0,), [10, 0.1], 6.97, True, (0.3, 0), True),
        ((0,), [10, 8.13], 10, True, (0, 0.8), True),
        ((0,), [10, 8.13], 10, False, (0, 0), False),
        ((), [5, 5.1], 10, True, (0, 0), False),
        ((), [10, 8.13], 10, True, (0, 0.8), True),
    ],
)
def test_other_work_on_the_machine_is_told_from_the_runs(
    owned, busy, own_s, is_alone, shares, was_disturbed, monkeypatch
):
    readings = [monitor.Reading(0, {0: 0, 1: 0}, 0, 0), monitor.Reading(10, dict(enumerate(busy)), own_s, 0.1)]
    monkeypatch.setattr(monitor.Monitor, "_reading", lambda _: readings.pop(0))
    job = Job(SolverSpec(label="mine"), b"", Task(), cores=Allocation(owned, owned, (1,) * len(owned)))
    (watch := monitor.Monitor(Started(0, 0, 0), job, is_alone)).stop()
    run = watch.completed(Run(status=Status.COMPLETE))
    assert ((run.disturbance, run.load), run.was_disturbed) == (shares, was_disturbed)


@on_linux
def test_a_process_that_takes_a_runs_core_is_noticed():
    with subprocess.Popen(["sh", "-c", "until [ -e start ]; do sleep 0.01; done; while :; do :; done"]) as rival:
        body = f"""
            os.sched_setaffinity({rival.pid}, os.sched_getaffinity(0))
            open("start", "w").close()
            while __import__("psutil").Process({rival.pid}).cpu_times().user < 0.2:
                pass
            tally.nodes = 1
            return right
        """
        try:
            assert result(write_solver(Path("mine.py"), body)).was_disturbed
        finally:
            rival.kill()


@on_linux
def test_the_time_that_other_work_takes_from_a_process_is_known():
    spin = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\nwhile True: pass"
    rivals = [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(2)]
    try:
        wait_until(lambda: waiting_seconds([rivals[0].pid]) > 0.05)
    finally:
        for rival in rivals:
            rival.kill(), rival.wait()
    assert waiting_seconds([rivals[0].pid]) == 0


@on_two_cores
def test_audits_run_side_by_side_and_nothing_runs_beside_a_timed_run(monkeypatch):
    def run(self, job, usual=workers.Workers.run):
        log.append(kind := "audit" if job.task.counters else "timed")
        if kind == "audit":
            both_began.wait(LONGEST_WAIT_S)
        made = usual(self, job)
        log.append("ended")
        return made

    log, both_began = [], threading.Barrier(2)
    monkeypatch.setattr(workers.Workers, "run", run)
    (judged,) = compare("queens", ["backtrack", "python-constraint"], params={"n": 5}, repeats=2).instances
    assert log == [*["timed", "ended"] * 2, "audit", "audit", "ended", "ended", *["timed", "ended"] * 2]
    assert (judged.verdict, judged.compared, judged.count) == ("verified", "sets", 10)


@on_two_cores
def test_a_solver_loads_while_the_model_is_built_and_has_loaded_before_any_run(monkeypatch):
    def build():
        log.append("built")
        return Model()

    def logged(name):
        usual = getattr(workers.Workers, name)
        monkeypatch.setattr(workers.Workers, name, lambda *given: (made := usual(*given), made and log.append(name))[0])

    log = []
    logged("_start_loading"), logged("_await_loaded"), logged("run")
    compare(build, ["backtrack"])
    assert log == ["_start_loading", "built", "_await_loaded", "run", "run"]


def test_a_start_is_not_charged_the_time_that_other_work_took_from_it(monkeypatch):
    def await_loaded(self, process, stamps, usual=workers.Workers._await_loaded):
        process.waited_s += 1000
        return usual(self, process, stamps)

    monkeypatch.setattr(workers.Workers, "_await_loaded", await_loaded)
    monkeypatch.setattr(workers, "waiting_seconds", lambda pids: 999)
    beside, _ = compare(Model(), ["backtrack", program("echo =====UNKNOWN=====")], first=True, time_limit=2000).results
    assert 1 < beside.startup_s < 1000


def test_beside_a_program_a_solver_pays_for_its_start_and_its_base_memory():
    source = """
        import time
        from cpcompare import Solver
        class Mine(Solver):
            def load(self, say):
                time.sleep(0.3)
                self.held = b"x" * 2**26
            def solutions(self, problem, tally):
                tally.nodes = 1
                return []
    """
    model, solver = Model(), write(Path("mine.py"), source)
    model.add(model.variable("x", range(2)) > 1)
    (alone,) = compare(model, [solver], first=True, db="r.db").results
    beside, outside = compare(model, [solver, program(DONE)], first=True, db="r.db").results
    assert (alone.startup_s, alone.base_mb, outside.startup_s, outside.base_mb) == (0, 0, 0, 0)
    assert alone.peak_mb < 10 and 64 < beside.base_mb <= beside.peak_mb and 0.3 < beside.startup_s < beside.build_s
    assert [each.is_whole_process for each in load("r.db").results] == [True, True]
