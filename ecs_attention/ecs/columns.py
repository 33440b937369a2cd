"""Components whose fields are columns.

A component class is an attrs class and a true esper component. Its fields make one NumPy record, and the
world keeps a table of such records with a row for each entity. An instance holds its own record until it is
given to an entity. From then on it is a handle that finds its row on each access, so it survives the growth of
tables; when it is taken off, it gets a copy of its record back.
"""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar, dataclass_transform, overload

import attrs
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecs_attention.errors import InputError, suggestion

Read = TypeVar("Read")
Written = TypeVar("Written")


class Tables(Protocol):
    row_of: NDArray[np.int64]

    def table(self, kind: Any) -> NDArray[Any]: ...


class Component:
    """The base of every class decorated with `component`."""

    columns: ClassVar[dict[str, "Column[Any, Any]"]]
    dtype: ClassVar[np.dtype[Any]]

    _home: tuple[Tables, int] | None = None  # where its record is kept, and its entity
    _own: NDArray[Any]

    def __attrs_pre_init__(self) -> None:
        self._own = np.zeros(1, self.dtype)

    if not TYPE_CHECKING:  # or mypy would take any name for a field

        def __setattr__(self, name: str, value: Any) -> None:
            if not name.startswith("_") and not hasattr(type(self), name):
                raise AttributeError(f"{type(self).__name__} has no field {name!r}: {suggestion(name, self.columns)}")
            super().__setattr__(name, value)

    def record(self) -> NDArray[Any]:
        """Its fields as a one-row table. A view, good until the next spawn."""
        if self._home is None:
            return self._own
        tables, entity = self._home
        row = tables.row_of[entity]
        return tables.table(type(self))[row : row + 1]


class Column(Generic[Read, Written]):
    """A field of a component. On the class it names a column; on an instance it is that entity's value."""

    element: ClassVar[DTypeLike | None] = None

    def __init__(self, owner: type[Component], name: str, options: dict[str, Any]) -> None:
        self.owner, self.name = owner, name
        self.within: tuple[float, float] | None = options.get("within")
        self.choices: type[IntEnum] | None = options.get("choices")
        self.dtype = np.dtype(options.get("dtype") or self.element)

    def __repr__(self) -> str:
        return f"{self.owner.__name__}.{self.name}"

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Component, owner: type) -> Read: ...
    def __get__(self, instance: Component | None, owner: type) -> Any:
        if instance is None:
            return self
        value = instance.record()[self.name][0]
        if self.choices:
            return self.choices(value).name.lower()
        if self.dtype.shape or self.dtype.names:
            # A view would outlive the row, and then write into another entity.
            value = np.array(value)
            value.flags.writeable = False
            return value
        return value.item()

    def __set__(self, instance: Component, value: Written) -> None:
        if value is None and self.choices:
            instance.record()[self.name] = next(iter(self.choices))
        elif value is not None:
            try:
                instance.record()[self.name] = self.checked(value)
            except InputError:
                raise
            except (TypeError, ValueError, OverflowError):
                raise InputError(f"{self} is a {type(self).__name__}, and cannot be {value!r}") from None

    def checked(self, value: Any) -> Any:
        """A value, or an array of them, as the column stores it."""
        if self.choices:
            members = {choice.name.lower(): choice for choice in self.choices}
            if not isinstance(value, self.choices) and str(value).lower() not in members:
                raise InputError(f"{self} cannot be {value!r}: {suggestion(str(value), members)}")
            return value if isinstance(value, self.choices) else members[value.lower()]
        values = np.ravel(value)
        if self.element and values.dtype.kind not in "biuf":
            raise InputError(f"{self} is a {type(self).__name__}, and cannot be {value!r}")
        if self.dtype.kind in "ib" and values.dtype.kind == "f" and (values != values.round()).any():
            raise InputError(f"{self} must be a whole number, not {value!r}")
        if self.within:
            low, high = self.within
            if len(wrong := values[~((low <= values) & (values <= high))]):
                limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                raise InputError(f"{self} must be {limits}, not {wrong[0]:g}")
        return value


class Float(Column[float, float]):
    element = np.float64


class Int(Column[int, int]):
    element = np.int64


class Bool(Column[bool, bool]):
    element = np.bool_


class Vector(Column[NDArray[np.float64], Sequence[float] | NDArray[Any] | float]):
    """Three numbers."""

    element = np.dtype((np.float64, (3,)))


class Choice(Column[str, str | IntEnum]):
    """One member of an IntEnum: its name in lower case on an instance, its number in the column."""

    element = np.int64


class Struct(Column[NDArray[Any], Any]):
    """A value of any NumPy dtype, zero unless given."""


class Slots:
    """A varying number of records per entity, kept in an array of their own: see `Entities.slots`."""

    def __init__(self, dtype: np.dtype[Any], used: Callable[[NDArray[Any]], NDArray[np.int64]]) -> None:
        """`used` takes records of the owner, and tells how many slots each has in use."""
        self.dtype, self.used = dtype, used

    def __set_name__(self, owner: type[Component], name: str) -> None:
        self.owner, self.name = owner, name


def column(
    *,
    default: Any = None,
    within: tuple[float, float] | None = None,
    choices: type[IntEnum] | None = None,
    dtype: DTypeLike | None = None,
) -> Any:
    """Declare a field: without a default, zero or the first choice. It is held to `within` or `choices`."""
    return attrs.field(default=default, metadata={"within": within, "choices": choices, "dtype": dtype})


def blank(kind: type[Component]) -> Component:
    """An instance with its defaults, and zeros for the fields that have none."""
    return kind(**dict.fromkeys(required(kind)))


def required(kind: Any) -> list[str]:
    return [field.name for field in attrs.fields(kind) if field.default is attrs.NOTHING]


def parameters(kind: type[Component]) -> dict[str, Column[Any, Any]]:
    """The fields with limits or choices. In a built-in component, the rest is state."""
    return {name: each for name, each in kind.columns.items() if each.within or each.choices}


_Class = TypeVar("_Class", bound=type[Component])


@dataclass_transform(kw_only_default=True, eq_default=False)
def component(cls: _Class) -> _Class:
    """Make a subclass of `Component` an attrs class whose annotated fields are columns."""
    if not issubclass(cls, Component):
        raise TypeError(f"{cls.__name__} must be a subclass of Component to be made a component")
    defined: Any = attrs.define(cls, slots=False, kw_only=True, eq=False)  # the same class, since it has no slots
    cls.columns = {}
    for field in attrs.fields(attrs.resolve_types(defined)):
        if not (isinstance(field.type, type) and issubclass(field.type, Column)):
            raise TypeError(f"annotate {cls.__name__}.{field.name} as Float, Int, Bool, Vector, Choice or Struct")
        if hasattr(Component, field.name) or field.name in ("columns", "dtype") or field.name.startswith("_"):
            raise TypeError(f"{cls.__name__} cannot have a field named {field.name!r}; choose another name")
        if (field.type is Choice) != bool(field.metadata.get("choices")):
            raise TypeError(f"{cls.__name__}.{field.name} needs both Choice and column(choices=AnIntEnum), or neither")
        cls.columns[field.name] = field.type(cls, field.name, dict(field.metadata))
        setattr(cls, field.name, cls.columns[field.name])
    cls.dtype = np.dtype([(name, each.dtype) for name, each in cls.columns.items()], align=True)
    return cls
