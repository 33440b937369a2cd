"""The built-in kinds of event. A simulation numbers these first, so kernels can emit them as constants."""

from enum import IntEnum


class Event(IntEnum):
    ENTERED = 0
    LEFT = 1
    SACCADE = 2  # a gaze shift began, toward the target
    BLINK = 3
    NOTICED = 4  # the target entered short-term memory
    MEMORISED = 5  # the target entered long-term memory
    FORGOT = 6  # the target is no longer in either
    BORED = 7
    WOKE = 8  # the target ended a spell of boredom
