"""A glTF scene as surfaces, in its rest pose."""

from itertools import count, takewhile
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError
from ecs_attention.formats.meshes.gltf_arrays import GltfArrays, Rows
from ecs_attention.formats.meshes.gltf_file import GltfFile, Json
from ecs_attention.formats.meshes.gltf_materials import GltfMaterials, srgb
from ecs_attention.formats.meshes.gltf_nodes import instance_count, instance_matrices, unique_names, world_matrices
from ecs_attention.formats.meshes.polygons import fan, strip
from ecs_attention.formats.meshes.surfaces import LIGHT_GREY, Floats, check_triangle_count, completed_normals
from ecs_attention.scene.mesh import Surface

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path, to_z_up: Floats, notes: set[str]) -> dict[str, list[Surface]]:
    file = GltfFile(path)
    matrices = world_matrices(file)
    nodes = {index: node for index, node in enumerate(file.header.get("nodes", [])) if "mesh" in node}
    if outside := len(nodes.keys() - matrices.keys()):
        notes.add(f"only the default scene is read, which leaves out {outside} of its meshes; move them into it")
    counts = {index: _node_triangles(file, node) for index, node in nodes.items() if index in matrices}
    check_triangle_count(sum(counts.values()))
    shown = [index for index, triangles in counts.items() if triangles]
    if not shown:
        return {}
    scene = _Scene(file, GltfArrays(file), GltfMaterials(file, notes), matrices, to_z_up)
    return {name: scene.surfaces(index) for name, index in zip(unique_names(file, shown), shown, strict=True)}


def _node_triangles(file: GltfFile, node: Json) -> int:
    primitives = file.item("meshes", node["mesh"])["primitives"]
    return instance_count(file, node) * sum(_primitive_triangles(file, primitive) for primitive in primitives)


def _primitive_triangles(file: GltfFile, primitive: Json) -> int:
    mode = primitive.get("mode", _TRIANGLES)
    if mode not in (_TRIANGLES, _STRIP, _FAN):
        raise InputError(
            f"has points or lines (primitive mode {mode!r}), and only triangles can be seen; "
            "export it without loose points and edges"
        )
    corners = int(file.item("accessors", primitive.get("indices", primitive["attributes"]["POSITION"]))["count"])
    if corners < 0 or (mode == _TRIANGLES and corners % 3):
        raise InputError(f"has a list of {corners} corners, which is not whole triangles; export it again")
    return corners // 3 if mode == _TRIANGLES else max(corners - 2, 0)


@attrs.frozen
class _Scene:
    file: GltfFile
    arrays: GltfArrays
    materials: GltfMaterials
    matrices: dict[int, Floats]
    to_z_up: Floats

    def surfaces(self, index: int) -> list[Surface]:
        node = self.file.item("nodes", index)
        mesh = self.file.item("meshes", node["mesh"])
        morph_weights = node.get("weights") or mesh.get("weights", [])
        copies = instance_matrices(self.file, self.arrays, node)
        surfaces = []
        for primitive in mesh["primitives"]:
            if not _primitive_triangles(self.file, primitive):
                continue
            skinned = "skin" in node and "JOINTS_0" in primitive["attributes"]
            surface = self._surface(primitive, morph_weights, node["skin"] if skinned else None)
            # Joints alone place a skinned mesh.
            placement = self.to_z_up if skinned else self.to_z_up @ self.matrices[index]
            surfaces.append(_joined([surface.transformed(placement @ copy) for copy in copies]))
        return surfaces

    def _surface(self, primitive: Json, morph_weights: list[float], skin: int | None) -> Surface:
        vertices = len(self.arrays.stored(primitive["attributes"]["POSITION"]))
        triangles = self._triangles(primitive, vertices)
        rows: Rows = slice(None)
        if triangles.size < vertices:  # many primitives may share one long list; each takes only its own
            rows, triangles = triangles.ravel(), np.arange(triangles.size).reshape(-1, 3)

        def attribute(name: str) -> NDArray[np.float32]:
            values = self.arrays.floats(primitive["attributes"][name], rows)
            for weight, target in zip(morph_weights, primitive.get("targets", []), strict=False):
                if weight and name in target:
                    values += weight * self.arrays.floats(target[name], rows)
            return values

        present = primitive["attributes"].keys()
        points = attribute("POSITION")
        if points.shape[1] != 3:
            raise InputError("has positions that are not three numbers each; export it again")
        normals = attribute("NORMAL") if "NORMAL" in present else np.zeros_like(points)
        if skin is not None:
            blend = self._skinning(skin, primitive["attributes"], rows)
            points = np.einsum("vij,vj->vi", blend[:, :, :3], points) + blend[:, :, 3]
            normals = np.einsum("vij,vj->vi", blend[:, :, :3], normals)
            mirrored = np.linalg.det(blend[triangles[:, 0], :, :3]) < 0
            triangles = np.where(mirrored[:, None], triangles[:, ::-1], triangles)

        finish = self.materials.finish(primitive.get("material"))
        linear = np.tile(finish.linear_colour, (len(points), 1))
        if "COLOR_0" in present:
            tint = attribute("COLOR_0")
            linear[:, : tint.shape[1]] *= tint
        colours = srgb(linear)
        if "COLOR_0" not in present and "material" not in primitive:
            colours[:] = LIGHT_GREY

        uvs = np.zeros((len(points), 2), np.float32)
        if finish.mapping:
            uv_set = f"TEXCOORD_{finish.mapping.uv_set}"
            if uv_set not in present:
                raise InputError(f"has a textured mesh without {uv_set}; export it with its UV maps")
            uvs = finish.mapping.apply(attribute(uv_set))

        corners = points[triangles]
        return Surface(
            corners=corners,
            normals=completed_normals(normals[triangles], corners),
            colours=colours[triangles],
            uvs=uvs[triangles],
            material=finish.material,
        )

    def _triangles(self, primitive: Json, vertices: int) -> NDArray[np.intp]:
        order = self.arrays.stored(primitive["indices"]).ravel() if "indices" in primitive else np.arange(vertices)
        if order.min() < 0 or order.max() >= vertices:
            raise InputError(f"has a vertex index out of range in a mesh of {vertices}; export it again")
        mode = primitive.get("mode", _TRIANGLES)
        if mode == _TRIANGLES:
            return order.reshape(-1, 3)
        return order[(strip if mode == _STRIP else fan)(len(order))]

    def _skinning(self, index: int, attributes: dict[str, int], rows: Rows) -> NDArray[np.float32]:
        """(vertices, 3, 4): for each vertex, the weighted mean of its joints' matrices."""
        skin = self.file.item("skins", index)
        joints = np.array([self.matrices[joint][:3] for joint in skin["joints"]], np.float32)
        if "inverseBindMatrices" in skin:
            joints = joints @ self.arrays.floats(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT[: len(joints)]
        sets = list(takewhile(lambda number: f"JOINTS_{number}" in attributes, count()))
        chosen = np.hstack([self.arrays.stored(attributes[f"JOINTS_{number}"])[rows] for number in sets])
        weights = np.hstack([self.arrays.floats(attributes[f"WEIGHTS_{number}"], rows) for number in sets])
        weights[~weights.any(axis=1), 0] = 1  # a vertex that nobody weighted follows its first joint
        weights /= weights.sum(axis=1, keepdims=True)
        blend = np.zeros((len(weights), 3, 4), np.float32)
        for joint, weight in zip(chosen.T, weights.T, strict=True):
            blend += weight[:, None, None] * joints[joint]
        return blend


def _joined(copies: list[Surface]) -> Surface:
    return Surface(
        corners=np.concatenate([copy.corners for copy in copies]),
        normals=np.concatenate([copy.normals for copy in copies]),
        colours=np.concatenate([copy.colours for copy in copies]),
        uvs=np.concatenate([copy.uvs for copy in copies]),
        material=copies[0].material,
    )
