"""The colours of sixteen pixels, for the rasteriser. `textured.glsl` says the same for GL."""

from ecs_attention.compiled.kernel import Array, Record, inline
from ecs_attention.compiled.lanes import Lanes, float_bits, floor, gather, maximum, minimum, splat, to_float, to_int
from ecs_attention.models.vision.matrices import Vectors
from ecs_attention.models.vision.triangles import channel_of

_OPAQUE = -(1 << 24)  # full alpha, as an int32
_ALMOST_ONE = 0.99999


@inline
def blended(values: Array, field: int, lane: int, weights: Vectors) -> Lanes:
    """One field of one triangle's three corners, mixed by each pixel's weights."""
    return (
        weights[0] * values[0, field, lane] + weights[1] * values[1, field, lane] + weights[2] * values[2, field, lane]
    )


@inline
def packed(red: Lanes, green: Lanes, blue: Lanes) -> Lanes:
    return _octet(red) | (_octet(green) << 8) | (_octet(blue) << 16) | _OPAQUE


@inline
def _octet(channel: Lanes) -> Lanes:
    return to_int(minimum(maximum(channel + 0.5, 0.0), 255.0))


@inline
def plain(colours: Array, lane: int, weights: Vectors) -> Lanes:
    return packed(
        blended(colours, 0, lane, weights), blended(colours, 1, lane, weights), blended(colours, 2, lane, weights)
    )


@inline
def textured(
    colours: Array, lane: int, weights: Vectors, place: Vectors, material: Record, texels: Array, brightness: float
) -> tuple[Lanes, Lanes]:
    """Packed colours, and which pixels are not cut out. `place` is u, v and a pixel's squared width in them."""
    texel = _sample(texels, material.texture, material.texture_power, place)
    red = blended(colours, 0, lane, weights) * channel_of(texel, 0) * (1 / 255)
    green = blended(colours, 1, lane, weights) * channel_of(texel, 1) * (1 / 255)
    blue = blended(colours, 2, lane, weights) * channel_of(texel, 2) * (1 / 255)
    alpha = blended(colours, 3, lane, weights) * channel_of(texel, 3) * (1 / 255**2)
    if material.emissive[0] + material.emissive[1] + material.emissive[2] > 0:
        texel = _sample(texels, material.emissive_texture, material.emissive_power, place)
        red += channel_of(texel, 0) * (material.emissive[0] * brightness)
        green += channel_of(texel, 1) * (material.emissive[1] * brightness)
        blue += channel_of(texel, 2) * (material.emissive[2] * brightness)
    return packed(red, green, blue), maximum(alpha, 0.0) >= material.cutoff


@inline
def wrapped(coordinate: Lanes, clamp: int) -> Lanes:
    return minimum(maximum(coordinate if clamp else coordinate - floor(coordinate), 0.0), _ALMOST_ONE)


@inline
def _sample(texels: Array, start: int, power: int, place: Vectors) -> Lanes:
    """The nearest texel of the halving whose texels are nearest in size to a pixel."""
    u, v, squared_width = place
    exponent = (float_bits(squared_width) >> 23) + (2 * power + 1 - 127)
    own_power = power - minimum(maximum(exponent, 0) >> 1, power)
    width = splat(1) << own_power
    # The halvings before this one hold 4^power + 4^(power - 1) + ... texels: every other bit of a range.
    skipped = ((2 << 2 * power) - (width << (own_power + 1))) & 0x55555555
    column, row = to_int(u * to_float(width)), to_int(v * to_float(width))
    return gather(texels, skipped + (row << own_power) + column + start)
