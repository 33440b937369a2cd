"""Writing values out as a script that stands alone, with the source of the user's own functions and classes."""

import inspect
import itertools
import math
import sys
import textwrap
from enum import Enum
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import attrs
import numpy as np

from ecs_attention.remembering.rule_sets import RuleSet
from ecs_attention.testing.sources import Source, source_of
from ecs_attention.testing.step_records import arguments_of

_OURS = {"testing": "ecs_attention.testing", "ea": "ecs_attention"}
_INDENT = "    "


class Script:
    """`code_of` gives an expression for a value, and gathers the imports and definitions that it needs."""

    def __init__(self) -> None:
        self._imports = {"import ecs_attention as ea", "from ecs_attention import testing"}
        self._definitions: list[str] = []
        self._bound: dict[str, Any] = {name: import_module(module) for name, module in _OURS.items()}
        self._defined: list[tuple[Any, str]] = []

    def text(self, body: str) -> str:
        imports = sorted(self._imports, key=lambda line: ("ecs_attention" in line, line.startswith("from"), line))
        gap = "\n\n\n" if self._definitions else "\n\n"
        return gap.join(["\n".join(imports), *self._definitions, body]) + "\n"

    def code_of(self, value: Any) -> str:
        if isinstance(value, np.generic):
            return self.code_of(value.item())
        if isinstance(value, Enum):
            return f"{self.code_of(type(value))}.{value.name}"
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or isinstance(value, int | float | str | bytes):
            return repr(value)
        if isinstance(value, RuleSet):
            return value.as_code(self.code_of)
        if isinstance(value, np.ndarray):
            return f"{self.code_of(np.array)}({self.code_of(value.tolist())}, {value.dtype.name!r})"
        if isinstance(value, dict | list | tuple | set | frozenset):
            return self._collection(value)
        if name := _our_name(value):
            return name
        if attrs.has(type(value)) and (name := _our_name(type(value))):
            return f"{name}({arguments_of(value, self.code_of)})"
        return next((name for each, name in self._defined if each is value), None) or self._define(value)

    def _collection(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{', '.join(f'{self.code_of(key)}: {self.code_of(each)}' for key, each in value.items())}}}"
        items = ", ".join(map(self.code_of, value))
        if hasattr(value, "_fields") and (name := _our_name(type(value))):
            return f"{name}({items})"
        if isinstance(value, tuple):
            return f"({items}{',' * (len(value) == 1)})"
        return f"[{items}]" if isinstance(value, list) else f"{type(value).__name__}([{items}])"

    def _define(self, value: Any) -> str:
        """Under its own name where that is free."""
        plain = getattr(value, "py_func", value)
        own = getattr(plain, "__name__", type(value).__name__.lower()).rpartition(".")[2]
        name = self._claim(own if own.isidentifier() else "function", value)
        self._defined.append((value, name))
        if line := _import_of(value, name):
            self._imports.add(line)
        elif source := self._source(plain):
            decorator = "" if plain is value else "@ea.kernel\n"
            if source.text.startswith("lambda"):
                text = f"{name} = {f'ea.kernel({source.text})' if decorator else source.text}"
                self._add(name, name, source._replace(text=text))
            else:
                self._add(name, own, source._replace(text=decorator + source.text))
        else:
            self._definitions.append(f"{name} = ...  # its source cannot be found: put it here")
        return name

    def _claim(self, wanted: str, value: Any) -> str:
        names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
        name = next(each for each in names if self._bound.get(each, value) is value)
        self._bound[name] = value
        return name

    def _add(self, name: str, own: str, source: Source) -> None:
        """Where a name is taken, as by another closure of the same function, the definition gets a scope."""
        settings: list[str] = []
        clashes: list[str] = []
        for used, value in source.uses.items():
            if used in self._bound and self._bound[used] is value:
                continue
            if used not in self._bound and (line := _import_of(value, used)) and not _our_name(value):
                self._bound[used] = value
                self._imports.add(line)
            elif (code := self.code_of(value)) != used:
                (clashes if used in self._bound else settings).append(f"{used} = {code}")
                self._bound.setdefault(used, value)
        if settings:
            self._definitions.append("\n".join(settings))
        if clashes or own != name:
            body = textwrap.indent("\n".join([*clashes, source.text, f"return {own}"]), _INDENT)
            self._definitions += [f"def make_{name}():\n{body}", f"{name} = make_{name}()"]
        else:
            self._definitions.append(source.text)

    def _source(self, value: Any) -> Source | None:
        if isinstance(value, FunctionType):
            return source_of(inspect.unwrap(value))
        return self._class_source(value) if isinstance(value, type) else None

    def _class_source(self, kind: type) -> Source:
        """Put together from its members. A script calls them itself, so it needs no strategies or decorators."""
        members: list[str] = []
        uses: dict[str, Any] = {}
        for name, member in vars(kind).items():
            inner = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
            source = source_of(inspect.unwrap(inner)) if isinstance(inner, FunctionType) else None
            if source and source.text.startswith(f"def {name}("):
                members.append(("" if inner is member else f"@{type(member).__name__}\n") + source.text)
                uses |= source.uses
            elif not name.startswith(("__", "_hypothesis")) and not _is_hypothesis(member):
                members.append(f"{name} = {self.code_of(member)}")
        bases = ", ".join(self.code_of(base) for base in kind.__bases__ if base is not object)
        body = textwrap.indent("\n\n".join(members) or "pass", _INDENT)
        return Source(f"class {kind.__name__}({bases}):\n{body}", uses)


def _our_name(value: Any) -> str | None:
    for prefix, module in _OURS.items():
        package = import_module(module)
        if value is package:
            return prefix
        if (name := getattr(value, "__name__", "")) in package.__all__ and getattr(package, name) is value:
            return f"{prefix}.{name}"
    return None


def _import_of(value: Any, name: str) -> str | None:
    """For a module, or for what an installed one offers."""
    own = getattr(value, "__name__", "")
    alias = "" if name == own else f" as {name}"
    if isinstance(value, ModuleType):
        return f"import {own}{alias}"
    home = getattr(value, "__module__", None) or "numpy"  # whose ufuncs have none
    module, package = sys.modules.get(home), home.partition(".")[0]
    installed = package in {*sys.stdlib_module_names, "ecs_attention"} or "-packages" in str(module)
    return f"from {home} import {own}{alias}" if installed and getattr(module, own, None) is value else None


def _is_hypothesis(value: Any) -> bool:
    kinds = value.__mro__ if isinstance(value, type) else type(value).__mro__
    return any(kind.__module__.startswith("hypothesis") for kind in kinds)
