"""The tables that the kernels of attention take."""

from typing import NamedTuple

from ecs_attention.compiled.kernel import Array, Table
from ecs_attention.models.saliency.maps import Maps
from ecs_attention.models.vision.percepts import Percepts


class Attenders(NamedTuple):
    """Tables by row."""

    agents: Array
    attentions: Table
    curiosities: Table
    fixations: Table
    gazes: Table
    motors: Table
    socials: Table
    tasks: Table
    requests: Table  # (rows, slots)


class Seen(NamedTuple):
    """The snapshots of a tick, one entry each."""

    rows: Array
    cameras: Table
    percepts: Percepts
    maps: Maps
