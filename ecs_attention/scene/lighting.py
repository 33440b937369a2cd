"""The light and the sky."""

import attrs

Colour = tuple[float, float, float]


@attrs.frozen(kw_only=True)
class Lighting:
    """By default the sun is overhead, so that no heading is special."""

    sun_azimuth: float = 0.0
    sun_elevation: float = 90.0
    sun: float = 0.35
    ambient: float = 0.6
    fill: float = 0.3  # from behind the viewer; it tells faces apart that the sun lights equally
    zenith: Colour = (0.38, 0.58, 0.88)
    horizon: Colour = (0.78, 0.85, 0.93)
