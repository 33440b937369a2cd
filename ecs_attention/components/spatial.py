"""Where an entity is, and how it moves. Metres, seconds and degrees; Z is up, and heading 0 is along +x."""

import math

from ecs_attention.ecs.columns import Bool, Component, Float, Int, Vector, column, component


@component
class Transform(Component):
    """Scale, then roll about x, tilt about y and turn about z. An agent's position is between its feet, and its
    z scale is its height."""

    position: Vector = column(default=0.0, within=(-1e8, 1e8))
    heading: Float = column(default=0.0, within=(-1e8, 1e8))
    tilt: Float = column(default=0.0, within=(-1e8, 1e8))
    roll: Float = column(default=0.0, within=(-1e8, 1e8))
    scale: Vector = column(default=1.0, within=(0, 1e6))


@component
class Motion(Component):
    """Measured at the end of each tick, from whatever changed the entity. Without it, an entity seems still."""

    velocity: Vector = column()
    turn_rate: Float = column()
    flicker: Float = column()  # recent changes of brightness, summed and fading
    last_position: Vector = column(default=math.nan)
    last_heading: Float = column()
    last_brightness: Float = column()


@component
class Track(Component):
    """Follows a run of the simulation's keyframes."""

    first: Int = column()
    end: Int = column()
    offset: Float = column()  # added to the simulation's time
    repeats: Bool = column()
    leaves_at: Float = column(default=math.inf)  # it is despawned after this time
    lap: Int = column()
