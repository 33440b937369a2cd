"""An OBJ file as surfaces."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ecs_attention.errors import InputError
from ecs_attention.formats.meshes.files import read_bytes
from ecs_attention.formats.meshes.obj_materials import Finish, ObjMaterials
from ecs_attention.formats.meshes.obj_source import NO_COLOUR, Form, ObjSource
from ecs_attention.formats.meshes.polygons import triangulate
from ecs_attention.formats.meshes.surfaces import LIGHT_GREY, Floats, completed_normals
from ecs_attention.scene.mesh import Surface

_TRIANGLE = np.dtype(
    [
        ("corners", np.float32, (3, 3)),
        ("normals", np.float32, (3, 3)),
        ("colours", np.float32, (3, 3)),
        ("uvs", np.float32, (3, 2)),
        ("has_uvs", np.bool_),
        ("part", np.int32),
    ],
    align=True,
)
_OUT_OF_RANGE = "a face has an index out of range of the v, vt or vn lines; export the file again"


def read_obj(path: Path, to_z_up: Floats, notes: set[str]) -> dict[str, list[Surface]]:
    source = ObjSource(read_bytes(path), default_name=path.stem)
    if not source.faces:
        return {}
    materials = ObjMaterials(path.parent, source.libraries, notes)
    meshes = _load(source)
    triangles = np.concatenate([_triangles(meshes[form], form, faces.parts) for form, faces in source.faces.items()])
    if triangles["colours"].max() > 2:  # some scanners write 0..255
        triangles["colours"][triangles["colours"] != NO_COLOUR] /= 255
    by_part = np.split(np.argsort(triangles["part"], kind="stable"), np.bincount(triangles["part"]).cumsum()[:-1])
    objects: dict[str, list[Surface]] = {}
    for (name, material), rows in zip(source.parts, by_part, strict=True):
        part, finish = triangles[rows], materials.finish(material)
        if finish.mapping and not part["has_uvs"].all():
            notes.add(f"some faces of textured material {material!r} have no UVs and get one colour; unwrap them")
        objects.setdefault(name, []).append(_surface(part, finish).transformed(to_z_up))
    return objects


def _load(source: ObjSource) -> dict[Form, dict[str, Any]]:
    """One trimesh object per form of face; one per object of the file would take quadratic time."""
    from trimesh.exchange.obj import load_obj  # slow to import

    lines = [line for kind in source.vertices.values() for line in kind]
    for number, faces in enumerate(source.faces.values()):
        lines += [f"o {number}", *faces.lines]
    try:
        loaded = load_obj(io.StringIO("\n".join(lines)), skip_materials=True, split_objects=True)
        return {form: loaded["geometry"][str(number)] for number, form in enumerate(source.faces)}
    except LookupError as error:
        raise InputError(_OUT_OF_RANGE) from error


def _triangles(mesh: dict[str, Any], form: Form, parts: list[int]) -> np.ndarray:
    uvs, normals = getattr(mesh["visual"], "uv", None), mesh.get("vertex_normals")
    # trimesh leaves these out when an index misses.
    if (form.has_uvs and uvs is None) or (form.has_normals and normals is None):
        raise InputError(_OUT_OF_RANGE)
    indices = triangulate(mesh["vertices"], mesh["faces"].reshape(-1, form.corners)).reshape(-1, 3)
    triangles = np.zeros(len(indices), _TRIANGLE)
    columns = {"corners": mesh["vertices"], "colours": mesh["vertex_colors"], "uvs": uvs, "normals": normals}
    for column, values in columns.items():
        if values is not None:
            triangles[column] = values[indices]
    triangles["has_uvs"] = form.has_uvs
    triangles["part"] = np.repeat(parts, form.corners - 2)
    return triangles


def _surface(triangles: np.ndarray, finish: Finish) -> Surface:
    tinted = triangles["colours"][..., :1] != NO_COLOUR
    colours = np.where(tinted, finish.colour or 1, finish.colour or LIGHT_GREY) * np.ones(4)
    colours[..., :3] *= np.where(tinted, triangles["colours"].clip(0, 1), 1)
    uvs = triangles["uvs"]
    if finish.mapping:
        uvs = uvs * finish.mapping.scale + finish.mapping.offset
    return Surface(
        corners=triangles["corners"],
        normals=completed_normals(triangles["normals"], triangles["corners"]),
        colours=colours.astype(np.float32),
        uvs=(uvs * (1, -1) + (0, 1)).astype(np.float32),  # OBJ's v points up
        material=finish.material,
    )
