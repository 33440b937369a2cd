"""The motion clips that every simulation starts with."""

from enum import IntEnum


class Gesture(IntEnum):
    NONE = 0
    STEP_OVER = 1
    PHONE = 2
    CATCH = 3
    WAVE = 4
    POINT = 5
