"""The colours of sixteen pixels of one triangle, for the rasteriser. `fragment.glsl` says the same for GL.

Channels run from 0 to 255. `lane` is the triangle's place in its batch, and `weights` are its corners' shares in
each pixel.
"""

from ecs_attention.compiled.kernel import Array, Record, inline
from ecs_attention.compiled.lanes import Lanes, float_bits, floor, gather, maximum, minimum, splat, to_float, to_int
from ecs_attention.models.vision.matrices import Vectors
from ecs_attention.models.vision.triangles import channel_of

_OPAQUE = -(1 << 24)  # full alpha, as an int32
_ALMOST_ONE = 0.99999
_U, _V, _SUM = range(3)


@inline
def packed(red: Lanes, green: Lanes, blue: Lanes) -> Lanes:
    return _octet(red) | (_octet(green) << 8) | (_octet(blue) << 16) | _OPAQUE


@inline
def _octet(channel: Lanes) -> Lanes:
    return to_int(minimum(maximum(channel + 0.5, 0.0), 255.0))


@inline
def _blended(values: Array, field: int, lane: int, weights: Vectors) -> Lanes:
    a, b, c = weights
    return a * values[0, field, lane] + b * values[1, field, lane] + c * values[2, field, lane]


@inline
def corner_colour(colours: Array, lane: int, weights: Vectors) -> Vectors:
    return _blended(colours, 0, lane, weights), _blended(colours, 1, lane, weights), _blended(colours, 2, lane, weights)


@inline
def tinted(colour: Vectors, texel: Lanes) -> Vectors:
    red, green, blue = colour
    return red * _share(texel, 0), green * _share(texel, 1), blue * _share(texel, 2)


@inline
def _share(texel: Lanes, channel: int) -> Lanes:
    return channel_of(texel, channel) * (1 / 255)


@inline
def is_solid(colours: Array, lane: int, weights: Vectors, texel: Lanes, material: Record) -> Lanes:
    """The pixels that are not cut out."""
    return maximum(_blended(colours, 3, lane, weights) * _share(texel, 3), 0.0) >= 255 * material.cutoff


@inline
def with_emission(colour: Vectors, texels: Array, place: Vectors, material: Record, instance: Record) -> Vectors:
    full, own = splat(255 * instance.brightness), material.emissive
    texel = sample(texels, material.emissive_texture, material.emissive_power, place)
    red, green, blue = tinted((full * own[0], full * own[1], full * own[2]), texel)
    return colour[0] + red, colour[1] + green, colour[2] + blue


@inline
def set_slopes(slopes: Array, uvs: Array, edges: Array, lane: int, step: float) -> None:
    """Along x and y: how much the edges' sum, and their sums weighted by u and by v, change from pixel to pixel."""
    for axis in range(2):
        a, b, c = edges[0, axis, lane] * step, edges[1, axis, lane] * step, edges[2, axis, lane] * step
        for field in (_U, _V):
            slopes[axis, field] = a * uvs[0, field, lane] + b * uvs[1, field, lane] + c * uvs[2, field, lane]
        slopes[axis, _SUM] = a + b + c


@inline
def texture_place(uvs: Array, slopes: Array, lane: int, weights: Vectors, share: Lanes, material: Record) -> Vectors:
    """u, v, and the square of how far they move from one pixel to the next. `share` is 1 / the edges' sum."""
    u, v = _blended(uvs, _U, lane, weights), _blended(uvs, _V, lane, weights)
    widest = splat(0.0)
    for axis in range(2):
        du, dv = slopes[axis, _U] - u * slopes[axis, _SUM], slopes[axis, _V] - v * slopes[axis, _SUM]
        widest = maximum(du * du + dv * dv, widest)
    return _wrapped(u, material.clamp[0]), _wrapped(v, material.clamp[1]), widest * share * share


@inline
def _wrapped(coordinate: Lanes, clamp: int) -> Lanes:
    return minimum(maximum(coordinate if clamp else coordinate - floor(coordinate), 0.0), _ALMOST_ONE)


@inline
def sample(texels: Array, start: int, power: int, place: Vectors) -> Lanes:
    """The nearest texel of the halving whose texels are nearest in size to a pixel."""
    u, v, squared_width = place
    exponent = (float_bits(squared_width) >> 23) + (2 * power + 1 - 127)
    own_power = power - minimum(maximum(exponent, 0) >> 1, power)
    width = splat(1) << own_power
    # The halvings before this one hold 4^power + 4^(power - 1) + ... texels: every other bit of a range.
    skipped = ((2 << 2 * power) - (width << (own_power + 1))) & 0x55555555
    column, row = to_int(u * to_float(width)), to_int(v * to_float(width))
    return gather(texels, skipped + (row << own_power) + column + start)
