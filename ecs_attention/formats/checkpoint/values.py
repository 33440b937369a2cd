"""Python values as JSON and arrays, and back. What two places share is shared again afterwards.

Text, numbers, flags and None stand for themselves; everything else is a list that starts with its sort.
"""

import random
from abc import ABC
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum
from functools import partial
from pathlib import Path
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any, Generic

import esper
import numpy as np
from numpy.typing import NDArray

from ecs_attention.ecs.columns import Column, Component
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError
from ecs_attention.formats.checkpoint.archive import ArraysIn, ArraysOut
from ecs_attention.formats.checkpoint.naming import Naming
from ecs_attention.formats.checkpoint.tables import fitted

_SEQUENCES: dict[str, Any] = {"list": list, "set": set, "deque": deque, "tuple": tuple, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict, "defaultdict": defaultdict}
_BUILT_IN = {**_SEQUENCES, **_MAPPINGS, "int": int, "float": float, "str": str, "bool": bool}
_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_EMPTY_BASES = (object, ABC, Generic, esper.Processor)


class Packer:
    def __init__(self, world: World, naming: Naming, arrays: ArraysOut) -> None:
        self._naming, self._arrays, self._world = naming, arrays, world
        self._numbers = {id(world): 0, id(world.events): 1}
        self._kept: list[Any] = [world, world.events]  # so that no id is used twice

    def pack(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        if (fixed := self._fixed(value)) is not None:
            return fixed
        self._numbers[id(value)] = len(self._kept)
        self._kept.append(value)
        return self._changeable(value)

    def _all(self, values: Any) -> list[Any]:
        return [self.pack(each) for each in values]

    def _fixed(self, value: Any) -> list[Any] | None:
        kind = type(value)
        if kind in (tuple, frozenset):
            return [kind.__name__, self._all(value)]
        if isinstance(value, np.generic):
            return ["scalar", self._arrays.add(np.asarray(value))]
        if kind is range:
            return ["range", value.start, value.stop, value.step]
        if kind is bytes or isinstance(value, Path):
            return ["bytes", value.hex()] if kind is bytes else ["path", value.as_posix()]
        if isinstance(value, Enum):
            return ["member", self.pack(kind), self.pack(value.value)]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["fields", self.pack(kind), self._all(value)]
        if isinstance(value, Column):
            return ["column", self.pack(value.owner), value.name]
        if isinstance(value, Component) and value._home and value._home[0] is self._world.entities:
            return ["handle", self.pack(kind), value._home[1]]
        if kind is MethodType:
            return ["method", self.pack(value.__self__), value.__name__]
        if kind is partial:
            return ["partial", *self._all([value.func, value.args, value.keywords])]
        if isinstance(getattr(value, "py_func", value), type | FunctionType):
            if value in _BUILT_IN.values():
                return ["built-in", value.__name__]
            self._require(self._naming.is_storable(value), value.__name__)
            return ["code", self._naming.name_of(value)]
        return None

    def _changeable(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in _SEQUENCES.values():
            return [kind.__name__, self._all(value), *([value.maxlen] if kind is deque else [])]
        if kind in _MAPPINGS.values():
            factory = self.pack(getattr(value, "default_factory", None))
            return [kind.__name__, factory, [self._all(item) for item in value.items()]]
        if kind is np.ndarray and value.dtype == object:
            return ["objects", value.shape, self._all(value.flat)]
        if kind is np.ndarray and not value.dtype.hasobject:
            return self._array(value)
        if kind is SimpleNamespace:
            return ["namespace", self.pack(vars(value))]
        if kind is np.random.Generator:
            return ["Generator", self.pack((value.bit_generator.state, value.bit_generator.seed_seq.state))]
        if kind in (random.Random, np.random.RandomState):
            return [kind.__name__, self.pack(value.getstate() if kind is random.Random else value.get_state())]
        if isinstance(value, Component):
            return ["component", self.pack(kind), self._arrays.add(value.record())]
        # A library's base class may keep state where it cannot be seen.
        bases = [each for each in kind.__mro__ if each not in _EMPTY_BASES and not _is_our_system(each)]
        self._require(kind is not object and all(map(self._naming.is_storable, bases)), kind.__name__)
        return ["object", self.pack(kind), self._state(value)]

    def _array(self, array: NDArray[Any]) -> list[Any]:
        """A view is stored with the array that it is a view of."""
        whole = array
        while isinstance(whole.base, np.ndarray):
            whole = whole.base
        if any(whole is self._world.table(kind) for kind in self._world.entities.kinds()):
            raise InputError("holds a view of a column, which goes stale; keep a copy, or fetch it in each tick")
        if whole is array or not whole.flags.c_contiguous or not array.size:
            return ["array", self._arrays.add(array)]
        start = array.ctypes.data - whole.ctypes.data
        return ["view", self.pack(whole), self._arrays.add(np.empty(0, array.dtype)), array.shape, start, array.strides]

    def _state(self, value: Any) -> Any:
        state = value.__getstate__()
        if type(state) is not dict:
            return self.pack(state)
        items = []
        for name, each in state.items():
            try:
                items.append(self._all((name, each)))
            except InputError as error:
                raise InputError(f"{type(value).__name__}.{name} {error}") from None
        return ["state", items]

    @staticmethod
    def _require(is_storable: bool, name: str) -> None:
        if not is_storable:
            raise InputError(
                f"holds a {name}, which cannot be stored; keep plain data, or leave it out with __getstate__ and "
                "make it again in __setstate__"
            )


def _is_our_system(kind: type) -> bool:
    return issubclass(kind, esper.Processor) and kind.__module__.startswith("ecs_attention.")


class Unpacker:
    """Values must be unpacked in the order in which they were packed."""

    def __init__(self, world: World, naming: Naming, arrays: ArraysIn) -> None:
        self._naming, self._arrays, self._world = naming, arrays, world
        self._kept: list[Any] = [world, world.events]

    def unpack(self, packed: Any) -> Any:
        match packed:
            case None | bool() | int() | float() | str():
                return packed
            case ["same", number]:
                return self._kept[number]
            case ["tuple" | "frozenset" as sort, items]:
                return _SEQUENCES[sort](self._all(items))
            case ["state", items]:
                return dict(map(self._all, items))
            case ["scalar", array]:
                return self._arrays.get(*array)[()]
            case ["bytes" | "path" as sort, text]:
                return bytes.fromhex(text) if sort == "bytes" else Path(text)
            case ["range", *numbers]:
                return range(*numbers)
            case ["member", kind, value]:
                return self._class(kind, Enum)(self.unpack(value))
            case ["fields", kind, values]:
                return self._class(kind, tuple)._make(self._all(values))
            case ["column", kind, name]:
                return self._class(kind, Component).columns[name]
            case ["handle", kind, entity]:
                return self._world.get(entity, self._class(kind, Component))
            case ["method", owner, name] if not name.startswith("__") or name == "__call__":
                return getattr(self.unpack(owner), name)
            case ["partial", function, arguments, keywords]:
                return partial(self.unpack(function), *self.unpack(arguments), **self.unpack(keywords))
            case ["built-in" | "code" as sort, name]:
                return _BUILT_IN[name] if sort == "built-in" else self._naming.find(name)
        return self._changeable(packed)

    def _changeable(self, packed: Any) -> Any:
        """Each is kept before what it holds is unpacked, since that may refer back to it."""
        place = len(self._kept)
        match packed:
            case ["list" | "set" | "deque" as sort, items, *longest]:
                made = self._keep(_SEQUENCES[sort]((), *longest))
                (made.update if sort == "set" else made.extend)(self._all(items))
            case [sort, factory, items] if sort in _MAPPINGS:
                made = self._keep(_MAPPINGS[sort]())
                if sort == "defaultdict":
                    made.default_factory = self.unpack(factory)
                for key, value in map(self._all, items):
                    made[key] = value
            case ["objects", shape, items]:
                made = self._keep(np.empty(shape, object))
                made.reshape(-1)[:] = np.fromiter(self._all(items), object)
            case ["array", array]:
                made = self._keep(self._arrays.get(*array))
            case ["view", whole, empty, shape, start, strides]:
                made = self._kept[place] = np.ndarray(
                    shape, self._arrays.get(*empty).dtype, self._hold(whole), start, strides
                )
            case ["namespace", attributes]:
                made = self._keep(SimpleNamespace())
                vars(made).update(self.unpack(attributes))
            case ["RandomState", state]:
                made = self._keep(np.random.RandomState())
                made.set_state(self.unpack(state))
            case ["Random", state]:
                made = self._keep(random.Random())
                made.setstate(self.unpack(state))
            case ["Generator", state]:
                made = self._kept[place] = _generator(*self._hold(state))
            case ["component", kind, array]:
                made = self._keep(object.__new__(self._class(kind, Component)))
                made._own = fitted(self._arrays.get(*array), type(made))
            case ["object", kind, state]:
                made = self._keep(object.__new__(self._class(kind, object)))
                _set_state(made, self.unpack(state))
            case _:
                raise ValueError(packed)
        return made

    def _all(self, items: list[Any]) -> list[Any]:
        return [self.unpack(each) for each in items]

    def _hold(self, parts: Any) -> Any:
        """Keep a place for a value that can be made only from its parts, and unpack those."""
        self._keep(None)
        return self.unpack(parts)

    def _keep(self, value: Any) -> Any:
        self._kept.append(value)
        return value

    def _class(self, packed: Any, base: type) -> Any:
        kind = self.unpack(packed)
        if not (isinstance(kind, type) and issubclass(kind, base)):
            raise InputError(f"needs {kind.__name__} to be the sort of class that it was when the run was saved")
        return kind


def _generator(state: dict[str, Any], seeds: dict[str, Any]) -> np.random.Generator:
    bits = getattr(np.random, _BIT_GENERATORS[_BIT_GENERATORS.index(state["bit_generator"])])(
        np.random.SeedSequence(**seeds)
    )
    bits.state = state
    return np.random.Generator(bits)


def _set_state(made: Any, state: Any) -> None:
    """Python's own protocol: by default a state is the attributes, or those and the slots."""
    if hasattr(made, "__setstate__"):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        vars(made).update(attributes)
    for name, value in slots.items():
        object.__setattr__(made, name, value)
