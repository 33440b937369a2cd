"""The agents' saliency model, for any picture."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.compiled.lanes import WIDTH
from ecs_attention.compiled.threads import PerWorker, default_threads, in_parallel
from ecs_attention.components.mind import IMAGE_WEIGHT
from ecs_attention.errors import InputError
from ecs_attention.models.saliency.conspicuity import IMAGE_CHANNELS, blank_workspace, conspicuity_maps
from ecs_attention.models.saliency.retina import INPUT, RETINA, blank_reduction, reduce_rgb
from ecs_attention.models.saliency.winners import CENTRE_BIAS, fill_centre_bias
from ecs_attention.models.vision.stimuli import CELLS


def saliency_map(
    images: ArrayLike, *, centre_bias: bool = False, cells: bool = False, threads: int | None = None
) -> NDArray[np.float32]:
    """The saliency of a uint8 RGB image (height, width, 3), or of each in a batch (n, height, width, 3).

    An image is seen as an agent would see it if it filled its view. A map has its image's height and width, or
    is the model's own 16x16 if `cells`. Values are absolute: 0 for a blank image, and never more than 1.
    `centre_bias` multiplies in the agents' own. Grey and RGBA images are taken too; alpha is ignored.
    """
    batch, is_single = _as_batch(images)
    maps = np.zeros((len(batch), IMAGE_CHANNELS, CELLS, CELLS), np.float32)
    height, width = (CELLS, CELLS) if cells else batch.shape[1:3]
    out = np.empty((len(batch), height, width), np.float32)
    bias = np.ones((CELLS, CELLS), np.float32)
    if centre_bias:
        fill_centre_bias(bias, CENTRE_BIAS)
    rows, columns = _enlargement(height), np.ascontiguousarray(_enlargement(width).T)
    scratch = PerWorker(
        lambda: (aligned_zeros((WIDTH, RETINA, RETINA), np.int32), blank_reduction(), blank_workspace())
    )

    def work(worker: int, workers: int) -> None:
        retinas, reduction, workspace = scratch.get(worker)
        for first in range(worker * WIDTH, len(batch), workers * WIDTH):
            part = slice(first, first + WIDTH)
            inputs = _at_input_size(batch[part])
            reduce_rgb(inputs.reshape(len(inputs), INPUT, 3 * INPUT), retinas, reduction)
            conspicuity_maps(retinas[: len(inputs)], maps[part], workspace, 0, 1)
            out[part] = rows @ (maps[part].sum(axis=1) * IMAGE_WEIGHT * bias) @ columns

    in_parallel(work, jobs=-(-len(batch) // WIDTH), threads=threads or default_threads())
    return out[0] if is_single else out


def _as_batch(images: ArrayLike) -> tuple[NDArray[np.uint8], bool]:
    try:
        array = np.asarray(images)
    except ValueError:
        raise InputError("the images of a batch must have one size; pass others in calls of their own") from None
    if array.dtype != np.uint8:
        raise InputError(f"images must be uint8, from 0 to 255, not {array.dtype}; scale and convert them")
    if array.ndim == 2:
        array = np.repeat(array[..., None], 3, axis=2)
    if array.ndim not in (3, 4) or array.shape[-1] not in (3, 4) or 0 in array.shape[-3:]:
        raise InputError(f"expected (height, width, 3) or (n, height, width, 3), not the shape {array.shape}")
    return (array[None] if array.ndim == 3 else array)[..., :3], array.ndim == 3


def _at_input_size(images: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if images.shape[1:3] == (INPUT, INPUT):
        return np.require(images, requirements=["C", "W"])
    resized = (
        Image.fromarray(each).resize((INPUT, INPUT), Image.Resampling.BILINEAR, reducing_gap=1.5) for each in images
    )
    return np.stack([np.asarray(each) for each in resized])


def _enlargement(size: int) -> NDArray[np.float32]:
    """The (size, 16) matrix of linear interpolation between the centres of cells."""
    places = np.clip((np.arange(size) + 0.5) * CELLS / size - 0.5, 0, CELLS - 1)
    return np.maximum(1 - abs(places[:, None] - np.arange(CELLS)), 0).astype(np.float32)
