"""A glTF file's accessors as arrays.

trimesh unpacks buffers and Draco. It is not shown the scene, of which it would lose fans, instances, skins,
morphs and second UV sets. It gets one empty primitive instead, with every accessor as a custom attribute,
and hands those back untouched.
"""

import io
import json
import logging
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError
from ecs_attention.formats.meshes.gltf_file import GltfFile, Json, extension
from ecs_attention.scene.mesh import MAX_TRIANGLES

Rows: TypeAlias = slice | NDArray[np.intp]

_ALL = slice(None)
_DRACO = "KHR_draco_mesh_compression"
_FLOAT = 5126
_POINTS = 0

# Keeps trimesh's account of a broken file, which becomes an InputError here, off stderr.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


class GltfArrays:
    def __init__(self, file: GltfFile) -> None:
        self._file = file
        accessors = list(file.header["accessors"])
        if any(accessor["count"] > 3 * MAX_TRIANGLES for accessor in accessors):
            raise InputError(f"has more than {3 * MAX_TRIANGLES:,} vertices in one mesh; simplify it")
        # trimesh ignores `sparse`, so its two halves go in as accessors of their own.
        halves: dict[int, int] = {}
        for index, accessor in enumerate(file.header["accessors"]):
            if sparse := accessor.get("sparse"):
                halves[index] = len(accessors)
                accessors.append({"count": sparse["count"], "type": "SCALAR", **sparse["indices"]})
                accessors.append({**accessor, "count": sparse["count"], "byteOffset": 0, **sparse["values"]})
        self._arrays = _unpack(file, accessors)
        for index, first in halves.items():
            rows, replacements = self._arrays[first : first + 2]
            self._arrays[index] = self._arrays[index].copy()
            self._arrays[index][rows.ravel()] = replacements

    def stored(self, index: int) -> NDArray[Any]:
        """(count, components), in the type that the file stores."""
        self._file.item("accessors", index)
        return self._arrays[index]

    def floats(self, index: int, rows: Rows = _ALL) -> NDArray[np.float32]:
        """(count, components), with normalised integers scaled to 0..1 or -1..1."""
        values = self.stored(index)[rows]
        floats = values.astype(np.float32)
        if values.dtype.kind in "iu" and self._file.item("accessors", index).get("normalized"):
            np.maximum(floats / np.iinfo(values.dtype).max, -1, out=floats)
        return floats


def _unpack(file: GltfFile, accessors: list[Json]) -> list[NDArray[Any]]:
    from trimesh.exchange.gltf import load_gltf  # slow to import

    compressed = [
        {**primitive, "mode": _POINTS, "extensions": {_DRACO: extension(primitive, _DRACO)}}
        for mesh in file.header["meshes"]
        for primitive in mesh["primitives"]
        if extension(primitive, _DRACO)
    ]
    everything = {f"_{index}": index for index in range(len(accessors))}
    buffers: Any = {str(index): file.buffer(index) for index in range(len(file.header["buffers"]))}
    header = {
        "buffers": [{"uri": name} for name in buffers],  # so that trimesh follows no link itself
        "bufferViews": file.header["bufferViews"],
        "accessors": [*accessors, {"count": 0, "type": "VEC3", "componentType": _FLOAT}],
        "meshes": [
            {"name": "compressed", "primitives": compressed},  # first: decoding them fills their accessors
            {"name": "everything", "primitives": [{"attributes": {"POSITION": len(accessors), **everything}}]},
        ],
    }
    try:
        loaded = load_gltf(io.BytesIO(json.dumps(header).encode()), resolver=buffers, skip_materials=True)
    except (AssertionError, ValueError) as error:
        raise InputError("has vertex data that does not fit in its buffers; export it again") from error
    attributes = loaded["geometry"]["everything"]["vertex_attributes"]
    arrays = [attributes[name] for name in everything]
    # trimesh leaves zeros where Draco fails.
    if not all(arrays[primitive["attributes"]["POSITION"]].any() for primitive in compressed):
        raise InputError(f"has {_DRACO} data that cannot be decoded; export it again")
    return [array.reshape(len(array), np.prod(array.shape[1:], dtype=int)) for array in arrays]
