"""What `Simulation.look` and `Simulation.inspect` return."""

from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.compiled.kernel import Table
from ecs_attention.models.vision.contract import Frames


class Views:
    """Arrays with one entry per agent. Images have their top row first."""

    def __init__(self, frames: Frames, cameras: Table) -> None:
        self.image: NDArray[np.uint8] = frames.image.view(np.uint8).reshape(*frames.image.shape, 4)[..., :3]
        self.periphery: NDArray[np.int32] = frames.periphery  # entity ids, 0 for nothing
        self.fovea: NDArray[np.int32] = frames.fovea
        self.positions: NDArray[np.float64] = cameras["position"]  # of the eyes
        self.axes: NDArray[np.float32] = cameras["axes"]  # the directions right, down and forward
        self._nearness = frames.nearness

    def __len__(self) -> int:
        return len(self.image)

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """For each pixel of the periphery, metres along the line of sight; infinite for nothing."""
        with np.errstate(divide="ignore"):
            return np.asarray(1 / self._nearness)


@attrs.frozen(kw_only=True, eq=False)
class Pipeline:
    """Every step from one agent's view to its attention map. Maps are 16x16."""

    agent: int
    time: float
    views: Views  # of this one agent
    stimuli: Table  # one record for each object in view
    channels: dict[str, NDArray[np.float32]]
    saliency: NDArray[np.float32]
    uncertainty: NDArray[np.float32]
    novelty: NDArray[np.float32]
    top_down: NDArray[np.float32]
    gain: NDArray[np.float32]
    attention: NDArray[np.float32]
    threshold: float
