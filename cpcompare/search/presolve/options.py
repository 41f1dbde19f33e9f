"""A switch for each pass. Whatever they say, no pass runs without `presolve=on`."""

from dataclasses import make_dataclass
from typing import Any, Literal

DEFAULTS = {
    "presolve_clauses": "on",
    "presolve_bounds": "on",
    "presolve_affine": "on",
    "presolve_pairs": "on",
    "presolve_lookups": "on",
    "presolve_dual": "off",
    "presolve_duplicates": "off",
    "presolve_cliques": "off",
    "presolve_boxes": "on",
    "presolve_probing": "off",
}
EACH_ALONE = tuple(
    ",".join(["presolve=on", *(f"{name}={'on' if name == alone else 'off'}" for name in DEFAULTS)])
    for alone in DEFAULTS
)

_switches = [(name, Literal["auto", "off", "on"], "auto") for name in ("presolve", *DEFAULTS)]
PresolveOptions: Any = make_dataclass("PresolveOptions", _switches, kw_only=True)
