"""Findings as flat records, one for each solver on each instance, for spreadsheets and data frames."""

import csv
import io
from typing import Any

from cpcompare.harness.results import Findings
from cpcompare.parameters import as_text

INSTANCE_COLUMNS = ("verdict", "compared", "model_s")
RESULT_COLUMNS = (
    *("solver", "status", "count", "satisfiable", "found", "fingerprint", "nodes", "node_kind", "promising"),
    *("peak_states", "build_s", "solve_s", "time_s", "repeats", "peak_mb", "message"),
)
FIXED_COLUMNS = ("model", *INSTANCE_COLUMNS, *RESULT_COLUMNS, "ratio_to_fastest")


def records(findings: Findings) -> list[dict[str, Any]]:
    """Every record has the same keys: the model, each parameter of any model, then the figures."""
    names = dict.fromkeys(name for instance in findings.instances for name in instance.params)
    return [
        {
            "model": instance.model,
            **{f"param_{name}" if name in FIXED_COLUMNS else name: instance.params.get(name) for name in names},
            **{column: getattr(instance, column) for column in INSTANCE_COLUMNS},
            **{column: getattr(result, column) for column in RESULT_COLUMNS},
            "ratio_to_fastest": instance.ratio_to_fastest(result),
        }
        for instance in findings.instances
        for result in instance.results
    ]


def as_csv(findings: Findings) -> str:
    rows = records(findings)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0] if rows else FIXED_COLUMNS)
    writer.writerows([_cell(value) for value in row.values()] for row in rows)
    return text.getvalue().removesuffix("\n")


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = as_text(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text  # or a spreadsheet would run it
