"""Fills the templates of trees, in which every value stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_environment = Environment(
    loader=PackageLoader("cpcompare.report.pruning.trees"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value,
)


def fill(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values).strip()
