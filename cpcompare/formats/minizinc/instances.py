"""MiniZinc instances: a model, its data files and parameters, and the files that it includes."""

import json
import math
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from types import GenericAlias
from typing import Any

from cpcompare.errors import InputError
from cpcompare.formats.exchange import Original
from cpcompare.formats.flatzinc.syntax import STRING, without_comments
from cpcompare.formats.instance_file import Malformed, contents
from cpcompare.formats.minizinc import compiler
from cpcompare.formats.minizinc.items import Item, items_in
from cpcompare.formats.source import Reading, Source, label
from cpcompare.model.digest import digest
from cpcompare.model.model import Model
from cpcompare.parameters import Parameter
from cpcompare.user_code.provenance import digest_of_files, note_input

MODEL, DATA, FLAT_JSON = ".mzn", (".dzn", ".json"), ".fzn.json"
BETWEEN_FILES = re.compile(r"(?:(?<=\.[md]zn)|(?<=\.json)|(?<=\.py))\s+", re.IGNORECASE)  # where one text names several
JOINING_DATA = re.compile(r"(?:(?<=\.dzn)|(?<=\.json))\+", re.IGNORECASE)  # `a.dzn+b.dzn` is one instance's data

_PARAMETERS_FILE = f"{compiler.DATA_NAME}-parameters.json"
_TYPES: dict[str, Any] = {"int": int, "float": float, "bool": bool, "string": str}
_JSON_KEY = re.compile(r'"([^"\n]++)"\s*+:')
# Each choice starts with a plain letter, so that a search skips long arrays quickly.
_ITEM = re.compile(rf'include(?<!\winclude)\s*+"([^"\n\0]++)"|s(?<!\ws)(olve)\b|{STRING}')


def read_minizinc(path: Path, *data: Path) -> Source:
    def original(**params: Any) -> Original:
        return _original(path, data, params)

    def read(seconds: float, /, **params: Any) -> Reading:
        from cpcompare.formats.minizinc import reading

        if not without_comments(_text(path)).strip():  # MiniZinc would take it for a model with one solution
            raise InputError(f"{path} is empty")
        with _under_their_own_names(path, data):
            return reading.read(label(name, params), original(**params), list(_own_items(path)), seconds)

    def build(**params: Any) -> Model:
        """A MiniZinc instance."""
        return read(math.inf, **params).model

    def open_parameters() -> dict[str, Parameter]:
        with _under_their_own_names(path, data):
            missing = compiler.interface(original()).missing
        return {name: Parameter(name, kind) for name, declared in missing.items() if (kind := _kind(declared))}

    def dependencies() -> str:
        return digest(f"{digest_of_files([compiler.LIBRARY, *_included(path).values()])} {compiler.version()}".encode())

    name = f"{path.stem}/{'+'.join(file.stem for file in data)}" if data else path.stem  # so they are one family
    return Source(
        name,
        build,
        path,
        original=original,
        data=data,
        dependencies=dependencies,
        open_parameters=open_parameters,
        compiler=lambda: f"MiniZinc {compiler.version()}",
        read=read,
    )


def instances_in(files: Sequence[Path]) -> Iterator[tuple[Path, ...]]:
    """Each model with each data file in its folder or below it, unless a nearer folder has models or it needs none."""
    models = [file for file in files if file.suffix.lower() == MODEL and not file.stem.endswith(".mzc")]
    parts = {part.resolve() for model in models for part in _included(model).values()}
    models = [model for model in models if model.resolve() not in parts or any(solve for _, solve in _items(model))]
    homes = {model.parent for model in models}
    data = defaultdict(list)
    for file in files:
        if file.suffix.lower() in DATA and not file.name.lower().endswith(FLAT_JSON) and file.resolve() not in parts:
            data[next(filter(homes.__contains__, file.parents), None)].append(file)
    for model in models:
        own = data[model.parent]
        try:
            missing = compiler.interface(_original(model, (), {})).missing.keys() if own else set()
            own = [file for file in own if missing and (_is_dzn(file) or missing & keys_in(_text(file)))]
        except InputError:  # each instance will report it
            own = list(filter(_is_dzn, own))
        yield from ((model, file) for file in own)
        if not own:
            yield (model,)


def _is_dzn(file: Path) -> bool:
    """A JSON file may be something else than data, such as a note on where the model is from."""
    return file.suffix.lower() == DATA[0]


def keys_in(json_text: str) -> set[str]:
    """At any depth. Whether it is well formed is for MiniZinc to say."""
    return set(_JSON_KEY.findall(json_text))


def _own_items(model: Path) -> Iterator[Item]:
    """Of the model and of the user's files that it includes, without the items that include those."""
    for file in {path.resolve(): path for path in [model, *_included(model).values()]}.values():
        for item in items_in(_text(file)):
            included = _ITEM.findall(without_comments(item.text))[:1] if item.keyword == "include" else []
            if not any(os.path.isfile(file.parent / written) for written, _ in included):  # noqa: PTH113
                yield item


@contextmanager
def _under_their_own_names(model: Path, data: Sequence[Path]) -> Iterator[None]:
    """MiniZinc's messages name the copies that it was given."""
    try:
        yield
    except InputError as cause:
        message = str(cause).replace(_PARAMETERS_FILE, "the parameters")
        for name, file in _layout(model, data).items():
            message = message.replace(posixpath.basename(name), file.name)
        raise Malformed(model, None, message) from None


def _kind(declared: Mapping[str, Any]) -> Any:
    """None unless it can be typed as a value or as a list of values."""
    kind, depth = _TYPES.get(declared["type"]), declared.get("dim", 0) + declared.get("set", False)
    return {0: kind, 1: GenericAlias(list, kind)}.get(depth) if kind else None


def _items(path: Path) -> list[tuple[str, str]]:
    try:
        return _ITEM.findall(without_comments(_text(path)))
    except InputError:  # flattening reports it
        return []


def _included(model: Path) -> dict[str, Path]:
    """The user's own files that it includes, directly or not, by their paths from its folder."""
    found: dict[str, Path] = {}
    pending, seen = [(model.name, model)], {model.resolve()}
    for including, file in pending:
        for written, _ in _items(file):
            if written and os.path.isfile(path := file.parent / written):  # noqa: PTH113 (Path raises on a long name)
                note_input(path)
                found[name := posixpath.normpath(posixpath.join(posixpath.dirname(including), written))] = path
                if path.resolve() not in seen:
                    seen.add(path.resolve())
                    pending.append((name, path))
    return found


def _original(model: Path, data: Sequence[Path], params: Mapping[str, Any]) -> Original:
    texts = {name: _text(path) for name, path in _layout(model, data).items()}
    if params:
        texts[_PARAMETERS_FILE] = json.dumps(params, ensure_ascii=False)
    return Original("minizinc", {name: text.encode() for name, text in texts.items()})


def _layout(model: Path, data: Sequence[Path]) -> dict[str, Path]:
    """The model lies as many folders deep as its includes climb."""
    included = {name: path for name, path in _included(model).items() if not posixpath.isabs(name)}
    folder = "model/" * max((name.split("/").count("..") for name in included), default=0)
    paths = {folder + (model.name if model.name in included else compiler.MODEL_NAME + MODEL): model}
    paths |= {f"{compiler.DATA_NAME}-{number}{file.suffix.lower()}": file for number, file in enumerate(data, 1)}
    return paths | {posixpath.normpath(folder + name): path for name, path in included.items()}


def _text(path: Path) -> str:
    """MiniZinc itself refuses a byte order mark, and reads on past a carriage return that ends a comment."""
    text = TextIOWrapper(BytesIO(contents(path)), encoding="utf-8-sig", errors="replace").read()
    if "\0" in text:
        raise InputError(f"{path.name} is not UTF-8 text: save it as UTF-8")
    return text
