"""What a world file may say of places, waypoints and sources. docs/walking.md explains each key."""

from typing import Any

import attrs

from ecs_attention.errors import InputError
from ecs_attention.formats.world.values import Count, Distribution, Number, Point, Positive


@attrs.frozen(kw_only=True)
class NamedPlace:
    """Anything but a table stands for its `at`."""

    at: Any
    exit: bool = False


@attrs.frozen(kw_only=True)
class Waypoint:
    """Anything but a table stands for its `at`."""

    at: Any
    wait: Distribution | None = None
    look: bool = False


@attrs.frozen(kw_only=True)
class Entrance:
    rate: Positive
    area: list[Point] | None = None
    start: Number = Number(0.0)
    until: Number | None = None
    total: Count | None = None

    def __attrs_post_init__(self) -> None:
        if self.rate > 10_000:
            raise InputError(f"can have a rate of at most 10,000 people a second, not {self.rate:g}")
        if self.start < 0 or (self.until is not None and self.until <= self.start):
            raise InputError("needs a start of zero or more, and any until later than that")
