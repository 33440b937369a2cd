"""The meshes of a world's shapes, mesh files and props, each read and packed once."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError, suggestion
from ecs_attention.formats.images import read_image
from ecs_attention.formats.meshes import read_mesh
from ecs_attention.formats.world.reading import structure
from ecs_attention.formats.world.spec import Part, Prop
from ecs_attention.scene.body import Paint
from ecs_attention.scene.detail import Level
from ecs_attention.scene.mesh import Material, Surface
from ecs_attention.scene.shapes import placement, round_width, shape, tolerances

_CUT_OUT = 0.5


class Assets:
    """What a simulation has read so far. Paths count from the world file's folder."""

    def __init__(self) -> None:
        self.folder = Path()
        self.props: Mapping[str, Prop] = {}
        self.models: dict[Hashable, int] = {}  # numbers in the library
        self._meshes: dict[tuple[Path, str], dict[str, list[Surface]]] = {}
        self._images: dict[Path, NDArray[np.uint8]] = {}

    def __getstate__(self) -> dict[str, Any]:
        props = {
            name: attrs.asdict(each, filter=lambda _, value: value is not None) for name, each in self.props.items()
        }
        return {"folder": self.folder, "props": props, "models": self.models}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Assets.__init__(self)
        self.folder, self.models = state["folder"], state["models"]
        self.props = {name: structure(each, Prop) for name, each in state["props"].items()}

    def path(self, name: str) -> Path:
        return self.folder / Path(name.replace("\\", "/")).expanduser()

    def nodes(self, name: str, up: Literal["y", "z"]) -> dict[str, list[Surface]]:
        key = self.path(name), up
        if key not in self._meshes:
            self._meshes[key] = read_mesh(key[0], up=up)
        return self._meshes[key]

    def single(self, part: Part) -> list[Level]:
        """A shape or a mesh, before it is sized, placed or coloured. A mesh has only its finest level."""
        steps = tolerances(round_width(part.shape or "", (1, 1, 1)))
        return [Level(self._surfaces(part, tolerance), tolerance) for tolerance in steps]

    def prop(self, name: str) -> list[Level]:
        """The parts of a prop, in place. One with no colour of its own takes its object's."""
        if name.lower() not in self.props:
            raise InputError(f"there is no prop {name!r}: {suggestion(name, self.props)}")
        parts = self.props[name.lower()].parts
        widths = [round_width(part.shape or "", stretch(part)) for part in parts]

        def mesh(tolerance: float) -> list[Surface]:
            return [
                _dressed(surface, part).transformed(placement(part.position, angles(part), stretch(part)))
                for part, width in zip(parts, widths, strict=True)
                for surface in self._surfaces(part, width and tolerance / width)
            ]

        steps = [0.0] if any(part.mesh for part in parts) else tolerances(max(widths))
        return [Level(mesh(tolerance), tolerance) for tolerance in steps]

    def _surfaces(self, part: Part, tolerance: float) -> list[Surface]:
        if part.mesh is not None:
            return [surface for node in self.nodes(part.mesh, part.up).values() for surface in node]
        solid = shape(str(part.shape), tolerance)
        material = Material(double_sided=part.shape == "plane")
        if part.texture is not None:
            path = self.path(part.texture)
            if path not in self._images:
                self._images[path] = read_image(path)
            has_holes = self._images[path][..., 3].min() < 255 * _CUT_OUT
            material = attrs.evolve(material, texture=self._images[path], cutoff=_CUT_OUT * has_holes)
        uvs = _tiled(solid.transformed(placement(scale=stretch(part))), part.tile) if part.tile else solid.uvs
        return [attrs.evolve(solid, material=material, uvs=uvs, convex=True)]


def stretch(part: Part) -> NDArray[np.float64]:
    return np.array([(length or 1.0) * scale for length, scale in zip(part.size, part.scale, strict=True)])


def angles(part: Part) -> NDArray[np.float64]:
    return np.add(part.rotation, (0, 0, part.heading))


def _dressed(surface: Surface, part: Part) -> Surface:
    if part.emissive:
        surface = attrs.evolve(surface, material=attrs.evolve(surface.material, unlit=True))
    if part.colour is None:
        return surface
    return attrs.evolve(surface, colours=surface.colours * np.array([*part.colour, 1], np.float32), paint=Paint.NONE)


def _tiled(surface: Surface, tile: float) -> NDArray[np.float32]:
    """Texture coordinates that repeat every so many metres."""
    sides, steps = surface.corners[:, 1:] - surface.corners[:, :1], surface.uvs[:, 1:] - surface.uvs[:, :1]
    metres = np.linalg.norm(np.linalg.pinv(steps) @ sides, axis=2)
    return np.asarray(surface.uvs * metres[:, None] / tile, np.float32)
