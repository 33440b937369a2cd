"""Capture controllers and actions as users describe them, and the lists of those in use."""

import math
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeAlias, TypeVar, get_args

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_attention.compiled.kernel import Table
from ecs_attention.ecs.world import World
from ecs_attention.errors import InputError, suggestion
from ecs_attention.models.attention.capture import CONTROLLER, Detector
from ecs_attention.models.gaze.aims import Style
from ecs_attention.systems.labels import Labels

MOST_OWN = 62  # that only some agents have; each takes a bit of a mask
StyleName: TypeAlias = Literal["glance", "look", "stare"]
Condition: TypeAlias = Literal["seen", "approaching", "facing"]
Deed: TypeAlias = Literal["catch", "stop", "go", "play"]
_Ids: TypeAlias = NDArray[np.int64]
# By what is detected: the detector, and the usual `above`, `priority` and `again`.
_USUAL = {"motion": (Detector.MOTION, 20.0, 0.5, 3.0), "looming": (Detector.LOOMING, 0.6, 2.0, 1.0)}
_RETRY = 2.0
_FOR_FEATURE = Detector.FEATURE, 0.0, 1.0, 20.0


def style_of(name: str) -> Style:
    styles = {each.name.lower(): each for each in Style}
    if name not in styles:
        raise InputError(f"there is no style {name!r}: {suggestion(str(name), styles)}")
    return styles[name]


def require_positive(name: str, value: Any, or_zero: bool = False) -> None:
    if value is not None and not (
        isinstance(value, int | float | np.number) and (value > 0 or (or_zero and value == 0))
    ):
        raise InputError(f"{name} must be {'zero or more' if or_zero else 'more than zero'}, not {value!r}")


@attrs.frozen
class Capture:
    """Asks for a look at what it detects in a snapshot: `"motion"`, `"looming"`, or else a feature of that name."""

    by: str
    above: float | None = attrs.field(default=None, kw_only=True)
    within: float = attrs.field(default=math.inf, kw_only=True)  # metres
    priority: float | None = attrs.field(default=None, kw_only=True)
    seconds: float | None = attrs.field(default=None, kw_only=True)
    again: float | None = attrs.field(default=None, kw_only=True)  # seconds since it was last attended
    style: StyleName = attrs.field(default="look", kw_only=True)
    approaching: bool = attrs.field(default=False, kw_only=True)  # whether a feature counts only then

    def __attrs_post_init__(self) -> None:
        style_of(self.style)
        Labels().number(self.by)
        for name in ("above", "within", "priority", "seconds", "again"):
            require_positive(name, getattr(self, name), or_zero=name in ("above", "again"))

    def record(self, labels: Labels) -> tuple[float, ...]:
        """The first fields of a CONTROLLER."""
        detector, *usual = _USUAL.get(self.by.lower(), _FOR_FEATURE)
        given = self.above, self.priority, self.again
        above, priority, again = (each if own is None else own for each, own in zip(usual, given, strict=True))
        what = detector, labels.number(self.by), style_of(self.style), self.approaching
        return *what, above, self.within, priority, self.seconds or 0, again


@attrs.frozen(kw_only=True)
class Action:
    """What an agent does when the focus of its attention has a feature, and a condition holds.

    Your own `when` and `do` take `(sim, agents, targets)`; `when` returns a flag for each.
    """

    feature: str
    do: Deed | Callable[[Any, _Ids, _Ids], object]
    when: Condition | Callable[[Any, _Ids, _Ids], ArrayLike] = "seen"
    name: str | None = None  # of an event to emit, beside `acted`
    within: float = math.inf  # metres
    dwell: float = 0.0  # the seconds of looking that it takes, as to read a sign
    chance: float = 1.0
    again: float = math.inf  # seconds before the same target can trigger it once more
    seconds: float | None = None
    goal: Any = attrs.field(default=None, eq=repr)
    clip: Any = None
    priority: float = 1.0
    capture: bool = True  # whether the feature captures attention, or must draw it like anything else

    def __attrs_post_init__(self) -> None:
        Labels().number(self.feature)
        for name, words in (("do", get_args(Deed)), ("when", get_args(Condition))):
            if not callable(value := getattr(self, name)) and value not in words:
                raise InputError(f"{name} cannot be {value!r}: {suggestion(str(value), words)}")
        for name in ("within", "dwell", "chance", "again", "seconds", "priority"):
            require_positive(name, getattr(self, name), or_zero=name in ("dwell", "chance", "again"))
        if self.chance > 1:
            raise InputError(f"chance must be from 0 to 1, not {self.chance}")
        if (self.do == "go") != (self.goal is not None):
            raise InputError('an action needs a goal if it has do = "go", and only then')
        if self.do == "play" and self.clip is None:
            raise InputError('an action with do = "play" needs a clip')

    def captures(self) -> list[Capture]:
        """What was looked at too early must be able to capture attention again, until it has been acted on."""
        approaching = self.when == "approaching"
        own = Capture(self.feature, within=self.within, priority=self.priority, again=_RETRY, approaching=approaching)
        return [own] if self.capture else []


Item = TypeVar("Item", Capture, Action)


class InUse(Generic[Item]):
    """Each has a bit, which is set in the masks of the agents who have it, or is 0 if everyone has."""

    def __init__(self) -> None:
        self.items: list[tuple[Item, int, int]] = []  # with its bit, and a number that is never used again
        self.added = 0

    def add(self, item: Item, for_everyone: bool) -> int:
        """Returns its bit."""
        for other, bit, _ in self.items:
            if other == item and (bit == 0 or not for_everyone):
                return bit
        free = sorted({1 << place for place in range(MOST_OWN)} - {bit for _, bit, _ in self.items})
        if not free and not for_everyone:
            raise InputError(f"at most {MOST_OWN} different ones can be given to only some agents; have fewer")
        self.added += 1
        self.items.append((item, 0 if for_everyone else free[0], self.added))
        return self.items[-1][1]

    def remove(self, item: Item) -> int:
        """Returns the bits that were its."""
        bits = [bit for other, bit, _ in self.items if other == item]
        if not bits:
            raise InputError(f"{item} is not in use")
        self.items = [each for each in self.items if each[0] != item]
        return sum(bits)


class Actions(InUse[Action]):
    pass


class Captures(InUse[Capture]):
    def __init__(self) -> None:
        super().__init__()
        self.add(Capture("looming"), for_everyone=True)


def controller_table(world: World) -> Table:
    served = {own: (number, each.again) for each, _, number in world.resource(Actions).items for own in each.captures()}
    labels, captures = world.resource(Labels), world.resource(Captures).items
    return np.array([(*each.record(labels), bit, *served.get(each, (0, 0))) for each, bit, _ in captures], CONTROLLER)
