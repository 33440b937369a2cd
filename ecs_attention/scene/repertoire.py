"""Every clip of a simulation, packed into the flat arrays that bodies are posed from. A bone is a lane."""

from typing import NamedTuple

import numpy as np

from ecs_attention.compiled.arrays import Growing
from ecs_attention.compiled.kernel import Table
from ecs_attention.compiled.lanes import WIDTH
from ecs_attention.scene.clips import Clip
from ecs_attention.scene.gestures import GESTURES

_CLIP = np.dtype(
    [("moves", "f4", (WIDTH,)), ("length", "f8"), ("first", "i8"), ("steps", "i8"), ("loop", "i4"), ("phone", "i4")]
)
_FRAME = np.dtype([("turns", "f4", (4, WIDTH))])


class Reels(NamedTuple):
    clips: Table  # by number; the first stands for none
    frames: Table  # a clip has `steps + 1` of them, from its `first`


class Repertoire:
    """Nothing is ever removed, so a clip's number stays good. Equal clips share one."""

    def __init__(self) -> None:
        self.__setstate__([GESTURES[gesture] for gesture in sorted(GESTURES)])

    def __getstate__(self) -> list[Clip]:
        return list(self._numbers)

    def __setstate__(self, clips: list[Clip]) -> None:
        self._numbers: dict[Clip, int] = {}
        self._clips, self._frames = Growing(_CLIP), Growing(_FRAME)
        self._clips.append(np.zeros(1, _CLIP))
        for clip in clips:
            self.add(clip)

    @property
    def reels(self) -> Reels:
        return Reels(self._clips.filled, self._frames.filled)

    def add(self, clip: Clip) -> int:
        if clip not in self._numbers:
            frames = np.zeros(len(clip.turns), _FRAME)
            frames["turns"][:, :, clip.bones] = clip.turns.transpose(0, 2, 1)
            moves, first = np.isin(np.arange(WIDTH), clip.bones), self._frames.append(frames)
            record = moves, clip.length, first, len(frames) - 1, clip.loop, clip.phone
            self._numbers[clip] = self._clips.append(np.array([record], _CLIP))
        return self._numbers[clip]
