"""Compare solvers on a model, and verify that they agree. With no model, run the standard comparison."""

from argparse import Namespace

from cpcompare.api.compare import Abandoned, compare
from cpcompare.api.comparison import Comparison, Interrupted
from cpcompare.cli.arguments import Exit, Parser, exit_status
from cpcompare.report.output import check_destination
from cpcompare.solvers.registry import DEFAULT_SOLVERS


def configure(parser: Parser) -> None:
    parser.add_model()
    parser.add_argument(
        "-s",
        "--solver",
        action="append",
        metavar="NAME[:OPTION=VALUE,...]",
        help=f"a solver to run; repeat it for more (default: {', '.join(DEFAULT_SOLVERS)})",
    )
    parser.add_argument("--first", action="store_true", help="find one solution instead of all")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="timed runs of each solver (default: 1)")
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="for each run (default: 60)")
    parser.add_argument(
        "--verify", choices=["sets", "counts"], default="sets", help="what must agree (default: the solution sets)"
    )
    parser.add_output()


def execute(options: Namespace) -> Exit:
    if options.output:
        check_destination(options.output)
    try:
        comparison = compare(
            options.models or None,
            options.solver or DEFAULT_SOLVERS,
            params=options.params,
            repeats=options.repeats,
            time_limit=options.time_limit,
            first=options.first,
            verify=options.verify,
        )
    except (Interrupted, Abandoned) as stop:
        if stop.finished.instances:
            _deliver(stop.finished, options)
        raise
    _deliver(comparison, options)
    return exit_status(comparison)


def _deliver(comparison: Comparison, options: Namespace) -> None:
    try:
        print(comparison.render(options.format), flush=True)
    finally:
        if options.output:
            comparison.save(options.output)
