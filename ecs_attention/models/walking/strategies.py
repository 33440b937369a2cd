"""The ways of avoiding a collision, from section 5.1 of Gillies, Ballin and Dodgson."""

from enum import IntEnum


class Strategy(IntEnum):
    NONE = 0
    STOP = 1
    SPEED_UP = 2
    STEP_OVER = 3
    GO_ROUND = 4
