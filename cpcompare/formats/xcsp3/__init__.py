"""XCSP3 instances.

The format authors' pycsp3 is not used: its parser expands entities, takes an undeclared variable for a symbol, fails
on a slide's offset, and cannot say on which line a fault is.
"""

from pathlib import Path

from cpcompare.formats.instance_file import instance_name
from cpcompare.formats.source import Source
from cpcompare.model.model import Model


def read_xcsp3(path: Path) -> Source:
    def build() -> Model:
        """An XCSP3 instance."""
        from cpcompare.formats.xcsp3.instance import read_instance

        return read_instance(path)

    return Source(instance_name(path), build, path)
