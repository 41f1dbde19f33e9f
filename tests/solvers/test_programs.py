"""Outside programs: mocks that misbehave, and the real ones where they are installed."""

import json
import lzma
import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from cpcompare import InputError, Model, all_different, circuit, compare, fuzz, solve
from cpcompare.execution.worker.measure import measure
from cpcompare.formats.registry import find_source
from cpcompare.model.goal import Goal
from cpcompare.search.task import Task
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.programs import competitors
from tests.execution.test_isolation import is_gone
from tests.helpers import called, wait_until, write
from tests.solvers.programs import enter, program, real, result


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    enter(tmp_path, monkeypatch)


def test_a_program_gets_its_own_format_untouched_and_the_others_pay_for_reading():
    Path("a; touch b.xml.lzma").write_bytes(lzma.compress(Path("pairs.xml").read_bytes(), lzma.FORMAT_ALONE))
    solver = program('cmp "$1" ../pairs.xml && show 1 2 && echo s SATISFIABLE')
    mine, rival = compare("a; touch b.xml.lzma", [solver, "backtrack"], first=True).results
    assert (mine.status, mine.judgement, mine.reading_s) == ("complete", "verified", 0)
    assert 0 < rival.reading_s == rival.model_s < rival.build_s
    assert compare("pairs.xml", ["backtrack"]).results[0].reading_s == 0


def test_placeholders_and_options_reach_its_arguments():
    arguments = '"{instance}", "--limit={time_limit}", "{seed}", "{order} $HOME"'
    solver = program('echo "${@:2}" >> calls; echo s UNSUPPORTED', 'options = { order = "dom" }', arguments=arguments)
    comparison = compare("pairs.xml", [f"{solver}:seed=7,order=[a,b]"], first=True, time_limit=29.5)
    assert Path("solvers/calls").read_text().splitlines() == [f"--limit=30 7 {order} $HOME" for order in "ab"]
    assert [each.status for each in comparison.results] == ["unsupported"] * 2


@pytest.mark.parametrize(
    ("script", "fingerprinted"),
    [
        ("show 1 2; show 1 3; show 2 3; echo s SATISFIABLE; show 2 3", True),
        ("printf '\\e[92ms SATISFIABLE\\e[0m\\r\\n'; show 2 3; echo d FOUND SOLUTIONS 3", False),
    ],
)
def test_it_counts_by_its_solutions_or_by_its_own_figure(script, fingerprinted):
    mine = result(program(f'[ "$2" = --all ] || exit; {script}'))
    assert (mine.count, mine.judgement, mine.fingerprint is not None) == (3, "verified", fingerprinted)
    assert result(program(script, more="")).status == "unsupported"


def test_a_count_that_cannot_be_read_is_not_guessed():
    mine = result(program("show 1 2; echo s SATISFIABLE; echo d FOUND SOLUTIONS 2.680"))
    assert (mine.status, mine.message) == ("error", "cannot read the count in the line 'd FOUND SOLUTIONS 2.680'")


def test_a_count_that_may_have_been_cut_short_by_its_own_limit_is_no_count():
    script, arguments = "sleep 0.93; show 1 2; echo s SATISFIABLE", '"{instance}", "{time_limit}"'
    assert result(program(script, arguments=arguments), time_limit=1).status == "timeout"
    assert result(program("show 1 2; echo s SATISFIABLE; echo d INCOMPLETE EXPLORATION")).status == "unknown"


@pytest.mark.parametrize(
    ("script", "model", "options"),
    [
        ("show 2 2; echo s SATISFIABLE", "pairs.xml", {"first": True}),
        ("echo s UNSATISFIABLE", "pairs.xml", {"first": True}),
        ("echo o 4; show 1 3; echo s OPTIMUM FOUND", "best.xml", {}),
        ("echo o 5; show 1 3; echo s OPTIMUM FOUND", "best.xml", {}),
    ],
)
def test_its_answers_are_checked(script, model, options):
    assert result(program(script), model, **options).judgement == "wrong"


@pytest.mark.parametrize(
    ("reads", "script", "cause"),
    [
        ("xcsp3", "echo 'Error: no licence' >&2; exit 9", "no `s` line (exit status 9); it said 'Error: no licence'"),
        ("xcsp3", "kill -SEGV $$", "signal 11"),
        ("xcsp3", "echo s SATISFIABLE; echo 'v <instantiation> <list> x[]'", "stopped within a solution"),
        ("xcsp3", "echo s SATISFIABLE", "printed no solution"),
        ("xcsp3", "echo s SATISF", "cannot read the line 's SATISF'"),
        ("xcsp3", "show 1 two; echo s SATISFIABLE", "cannot read the solution"),
        ("xcsp3", "echo s UNKNOWN; exit 1", "failed after it answered s UNKNOWN (exit status 1)"),
        ("xcsp3", "cat /dev/zero", "a line of over 64 MB"),
        ("xcsp3", 'yes "c --$(printf %0900d 1)"', "over 1,000 MB that was no answer"),
        ("flatzinc", "echo 'x = 1;'", "stopped within a solution"),
        ("flatzinc", "echo hello", "not 'hello'"),
        ("flatzinc", "echo =====ERROR=====", "answered =====ERROR====="),
    ],
)
def test_a_program_that_misbehaves_costs_one_run(reads, script, cause):
    model = "pairs.xml" if reads == "xcsp3" else "pairs.fzn"
    mine, rival = compare(model, [program(script, reads=reads), "backtrack"], first=True).results
    assert (mine.status, rival.satisfiable) == ("error", True)
    assert cause in mine.message and "\n" not in mine.message


def test_a_process_that_it_leaves_running_is_an_error_and_is_ended():
    script = "show 1 2; echo s SATISFIABLE; setsid sleep 4321 & echo $! > pid"
    mine = result(program(script), first=True)
    assert mine.status == "error"
    assert re.search(r"left the process .*(sleep 4321|mine).* running", mine.message)  # it may not be `sleep` yet
    with suppress(psutil.NoSuchProcess):
        left = psutil.Process(int(Path("solvers/pid").read_text()))
        wait_until(lambda: is_gone(left))


def test_a_missing_program_costs_its_runs():
    solver = program("")
    Path("solvers/mine").unlink()
    assert "cannot start" in result(solver, first=True).message


def test_its_memory_is_measured_and_limited():
    hungry = program(f'exec {sys.executable} -c \'x = b"x" * 2**27; print("s UNSATISFIABLE")\'')
    assert 128 < result(hungry, first=True).peak_mb < 200
    assert result(hungry, first=True, memory_limit=64).status == "memory"


@pytest.mark.parametrize(("x", "judgement"), [(2, "verified"), (3, "wrong")])
def test_the_helpers_that_it_does_not_print_are_found_for_the_check(x, judgement):
    solver = program(f"echo 'x = {x};'; echo ----------", reads="flatzinc")
    assert result(solver, "pairs.fzn", first=True).judgement == judgement


@pytest.mark.parametrize("reads", ["xcsp3", "flatzinc"])
@pytest.mark.parametrize(
    ("domain", "condition"),
    [([1, 2**16], lambda x, y: x * y > 5), ([-(2**30) - 9, 2**30], lambda x, y: x // 7 != 1)],
    ids=["product", "dividend made positive"],
)
def test_it_is_given_no_export_with_numbers_past_its_integers(reads, domain, condition):
    model = Model()
    model.add(condition(*model.variables("x", 2, domain)))
    assert "could reach 2^31" in result(program("touch ran", reads=reads), model, first=True).message
    assert not Path("solvers/ran").exists()
    result(program("touch ran", "bits = 64", reads), model, first=True)
    assert Path("solvers/ran").exists()


def test_a_program_with_short_integers_is_spared_a_product_that_others_take():
    model = Model()
    x, y = model.variables("x", 2, range(301))
    model.add(x * y >= 80_000)
    assert "could reach 2^15" in result(program("true", "bits = 16", "flatzinc"), model, first=True).message


@pytest.mark.parametrize(
    ("reads", "script", "decomposed"),
    [
        ("xcsp3", "echo s UNSATISFIABLE", ["circuit"]),
        ("flatzinc", "echo =====UNSATISFIABLE=====", ["all_different", "circuit"]),
    ],
)
def test_what_its_export_decomposes_is_recorded(reads, script, decomposed):
    model = Model()
    x = model.variables("x", 3, range(2))
    model.add([all_different(x), ~circuit(x)])
    assert result(program(script, reads=reads), model, first=True).decomposed == decomposed


def test_a_solution_is_counted_once_though_a_variable_that_is_not_output_repeats_it():
    write(Path("spare.fzn"), "var 1..2: x :: output_var;\nvar 1..2: spare;\nsolve satisfy;\n")
    solver = program("printf 'x = %s;\\n----------\\n' 1 2 1 2; echo ==========", reads="flatzinc")
    mine = result(solver, "spare.fzn")
    assert (mine.count, mine.judgement) == (2, "verified")


def test_the_store_notices_another_program():
    script = "echo ran >> log; sleep 0.02"  # a shorter run would be executed again

    def values(solution):
        return result(program(f"{script}; show {solution}; echo s OPTIMUM FOUND"), "best.xml", db="r.db").solution

    assert [values("2 3"), values("2 3"), values("1 3")] == [[2, 3], [2, 3], [1, 3]]
    assert Path("solvers/log").read_text().split() == ["ran"] * 2


def test_two_declarations_of_one_program_cannot_verify_each_other():
    solver = program("echo s UNSATISFIABLE")
    copy = shutil.copy(solver, "solvers/copy.toml")
    assert compare("pairs.xml", [solver, copy], first=True).instances[0].verdict == "unverified"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('reads = "xcsp3"\ncommand = "./mine {instance}"', "command must be a list of arguments"),
        ('reads = "xcsp3"\ncommand = ["./mine {instance}"]', 'needs "{instance}" among its arguments'),
        ('reads = "xcsp"\ncommand = ["a", "{instance}"]', "did you mean 'xcsp3'"),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}", "{timelimit}"]', "did you mean 'time_limit'"),
        ('command = ["a", "{instance}"]', "needs a line such as reads ="),
        ('reads = "xcsp3"\ncomand = []', "did you mean 'command'"),
        ("reads = xcsp3", "line 1"),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}"]\nbits = 0', "bits must be from 2"),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}"]\nthreads = 0', "threads must be above 0"),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}"]\nlibrary = "gecode"', 'reads "flatzinc" has a library'),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}"]\nchecker = ["b", "{proof}"]', 'command needs "{proof}"'),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}", "{proof}"]\nchecker = ["b"]', 'checker needs "{proof}"'),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}", "{answer}"]', "unknown placeholder 'answer'"),
        ('reads = "xcsp3"\ncommand = ["a", "{instance}"]\naccepts = "ok"', "a line such as checker ="),
    ],
)
def test_a_bad_declaration_gets_one_line(text, cause):
    with pytest.raises(InputError, match=f"bad.toml: .*{cause}"):
        compare(Model(), [write(Path("bad.toml"), text)])


def test_a_missing_competitor_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(competitors, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install '.\[competition\]'"):
        compare("queens", ["cosoco"])


@pytest.mark.parametrize("name", ["ace", "choco", "cosoco", "gecode"])
def test_a_real_program_counts_and_optimises(name):
    counted, optimised = compare(["queens", "best.xml"], [real(name), "backtrack"]).instances
    assert (counted.verdict, counted.compared, counted.count) == ("verified", "sets", 92)
    assert (optimised.verdict, optimised.optimum, optimised.results[0].solution) == ("verified", 5, [2, 3])


@pytest.mark.parametrize(("name", "flag"), [("choco", "-limit=2s"), ("cosoco", "-nbsols=5")])
def test_a_flag_that_would_cut_a_count_short_unseen_is_refused(name, flag):
    with pytest.raises(InputError, match=f"cannot count with {flag}"):
        compare("queens", [f"{real(name)}:flags={flag}"])


def test_ace_counts_the_same_in_any_language(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
    model = Model()
    model.add(all_different(model.variables("x", 7, range(7))))
    assert result(real("ace"), model, verify="counts").count == 5040


def test_solve_and_fuzz_take_a_program():
    assert sorted(solve("pairs.fzn", real("gecode"))) == [(1,), (2,)]
    assert not fuzz([real("gecode")], models=8).failures


@pytest.mark.parametrize("seed", [20, 65, 122, 208])
def test_fuzz_blames_no_program_for_a_helper_that_it_was_not_asked_to_print(seed):
    assert not fuzz([real("gecode")], models=1, seed=seed).failures


def test_a_declaration_is_known_by_its_ending_in_either_case():
    solver = Path(program("echo s UNSATISFIABLE")).rename("solvers/mine.TOML")
    assert compare("pairs.xml", [f"{solver}:seed=1"], first=True).results[0].status == "complete"


def test_java_gets_a_heap_that_fits_the_memory_limit_and_may_fill_it(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+PrintCommandLineFlags")
    wide = Path("pairs.xml").read_text().replace('"[2]"> 1..3', '"[300]"> 1..500000')
    wide = wide.replace("<constraints>", "<constraints> <allDifferent> x[] </allDifferent>")
    files = ["pairs.xml", write(Path("wide.xml"), wide)]
    small, large = compare(files, [real("ace")], first=True, memory_limit=200, logs="logs").results
    assert (small.status, large.status, large.peak_mb < 200) == ("complete", "memory", True)
    assert f"-XX:MaxHeapSize={100 * 2**20} " in Path("logs/pairs/ace/timed-1.log").read_text()


def test_it_is_told_the_memory_limit_and_is_given_the_cores_that_it_declares():
    arguments = '"{instance}", "{memory_limit_mb}", "{heap_mb}"'
    solver = program('echo "${@:2}" > told; echo s UNKNOWN', "threads = 2", arguments=arguments)
    compare("pairs.xml", [solver], first=True, memory_limit=1000)
    assert Path("solvers/told").read_text() == "1000 820\n"
    assert find_solver(solver).solver.thread_count == 2


@pytest.mark.parametrize("extension", ["xml", "fzn", "mzn"])
def test_an_exported_model_has_the_same_solutions(extension):
    if extension == "mzn" and not shutil.which("minizinc"):
        pytest.skip("it needs MiniZinc")
    assert called("export", "queens", "n=5", "-o", f"q.{extension}").returncode == 0
    printed = called("run", "queens", "n=5", "-s", "backtrack", "--format", "json").stdout
    (original,) = json.loads(printed)["instances"][0]["results"]
    assert compare(f"q.{extension}", ["backtrack"]).results[0].fingerprint == original["fingerprint"]
    assert called("export", f"q.{extension}", "-o", f"q.{extension}").returncode == 2


def test_a_library_gives_it_globals_whole_and_a_minizinc_instance_with_its_search():
    if not shutil.which("minizinc"):
        pytest.skip("it needs MiniZinc")
    Path("solvers/lib").mkdir(parents=True)
    write(Path("solvers/lib/fzn_all_different_int.mzn"), "predicate fzn_all_different_int(array[int] of var int: x);")
    source = """include "all_different.mzn"; array[1..3] of var 1..3: x; constraint all_different(x);
        solve :: int_search(x, input_order, indomain_max) satisfy;"""
    script = 'cp "${@: -1}" given; sed s/fzn_all_diff/all_diff/ given > own.fzn; exec fzn-gecode "${@:1:$#-1}" own.fzn'
    solver, model = program(script, 'count = ["-a"]\nlibrary = "lib"', "flatzinc"), Model()
    model.add(all_different(model.variables("x", 3, range(3))))
    for each in (model, write(Path("three.mzn"), source)):
        mine, rival = compare(each, [solver, "backtrack"]).results
        assert (mine.count, mine.judgement, mine.decomposed, mine.not_followed) == (6, "verified", [], [])
        assert "constraint fzn_all_different_int" in Path("solvers/given").read_text()
    assert rival.reading_s > 0 and mine.build_s > 0.001 and rival.not_followed
    assert list(solve("three.mzn", solver, first=True)) == [(3, 2, 1)]


def test_reading_is_not_charged_a_wait():
    source = find_source("pairs.xml")
    build, source.build = source.build, lambda **params: time.sleep(0.2) or build(**params)
    started = time.perf_counter()
    assert 0 < source.instance({}).model_s < time.perf_counter() - started - 0.15


def test_no_program_is_spared_the_flattening_that_a_rival_pays_for():
    if not shutil.which("minizinc"):
        pytest.skip("it needs MiniZinc")
    model, exported = write(Path("x.mzn"), "var 1..3: x; solve satisfy;"), real("gecode")
    with_library = write(Path("library.toml"), Path(exported).read_text() + '\nlibrary = "gecode"')
    plain, own = compare(model, [exported, with_library], first=True, repeats=1).results
    assert 0 < plain.reading_s == plain.model_s < plain.build_s and own.reading_s == 0
    assert compare(model, [exported], first=True, repeats=1).results[0].reading_s == 0


def test_flattening_for_a_library_ends_at_the_time_limit():
    if not shutil.which("minizinc"):
        pytest.skip("it needs MiniZinc")
    Path("solvers/lib").mkdir(parents=True)
    endless = """predicate fzn_all_different_int(array[int] of var int: x) =
        forall(i, j in 1..1000000 where i + j < 0)(false);"""
    write(Path("solvers/lib/fzn_all_different_int.mzn"), endless)
    source = 'include "all_different.mzn"; array[1..3] of var 1..3: x; constraint all_different(x); solve satisfy;'
    instance = find_source(write(Path("three.mzn"), source)).only_instance({})
    solver = find_solver(program(":", 'library = "lib"', "flatzinc")).solver
    task = Task(0.3, Goal.FIRST, original=instance.original())
    solver.prepare(instance.model, task)
    assert measure(solver, instance.model, task, print).status == "timeout"
