"""Builds a source's instances and identifies them, from a store's hashes where building again can be spared."""

import json
import random
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from cpcompare.formats.source import Source
from cpcompare.harness.entries import Subject
from cpcompare.harness.provenance import (
    UNTRACEABLE,
    digest_of_file,
    digest_of_files,
    noting_files_read,
    with_its_imports,
)
from cpcompare.model.digest import model_digest
from cpcompare.model.model import Model


@dataclass(eq=False)
class Origin:
    """A source, with what is known of the files behind it."""

    source: Source
    is_file: bool  # and not a Model or a function, which may depend on anything in its caller
    read_on_loading: set[str]
    source_hash: str | None = field(init=False)
    _remembered: dict[str, Subject] = field(default_factory=dict)
    _hashes: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._files = with_its_imports(self.source.path) if self.is_file else []
        self.source_hash = digest_of_files(self._files) if self.is_file else None

    def build(self, params: dict[str, Any]) -> tuple[Subject, Model]:
        with noting_files_read() as read:
            instance = self.source.instance(params)
        subject = Subject(
            name=instance.name,
            params=params,
            source_hash=self.source_hash,
            model_hash=model_digest(instance.model),
            known_count=instance.known_count,
            model_s=instance.model_s,
            path=self._path,
            inputs=self._inputs(read | self.read_on_loading) if _survives_json(params) else None,
        )
        return subject, instance.model

    def remembered(self, params: dict[str, Any]) -> Subject | None:
        return self._remembered.get(repr(params)) if self._remembered else None

    def remember(self, stored: list[Subject], settings: list[dict[str, Any]], seconds: float) -> None:
        """Trust the stored hashes if every file that they came from is unchanged, and a sample builds the same again.

        The sample is for what no file shows, such as an unseeded random number. It is drawn for so many seconds.
        """
        same = {
            repr(each.params): each
            for each in stored
            if (each.source_hash, each.path) == (self.source_hash, self._path)
        }
        wanted = [same[key] for key in map(repr, settings) if key in same]
        if not all(each.inputs is not None and each.inputs == self._inputs(set(each.inputs)) for each in wanted):
            return
        deadline = time.monotonic() + seconds
        sample = random.Random().sample(wanted, len(wanted)) if self.source.path.suffix == ".py" else []
        for subject in sample:
            again, _ = self.build(subject.params)
            if (again.model_hash, again.known_count) != (subject.model_hash, subject.known_count):
                return
            if time.monotonic() > deadline:
                break
        self._remembered = {repr(subject.params): subject for subject in wanted}

    def _inputs(self, names: set[str]) -> dict[str, str | None] | None:
        if not self.is_file or UNTRACEABLE in names or self._reads_the_environment:
            return None
        for name in names - self._hashes.keys():
            self._hashes[name] = digest_of_file(Path(name))
        return {name: self._hashes[name] for name in sorted(names)}

    @cached_property
    def _path(self) -> str | None:
        return str(self._files[0]) if self._files else None

    @cached_property
    def _reads_the_environment(self) -> bool:
        code = b"".join(file.read_bytes() for file in self._files if file.suffix == ".py")
        return b"environ" in code or b"getenv" in code


def _survives_json(params: dict[str, Any]) -> bool:
    return repr(json.loads(json.dumps(params, default=str, skipkeys=True))) == repr(params)
