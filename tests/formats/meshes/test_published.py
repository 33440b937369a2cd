import json
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ecs_attention.errors import InputError, InputWarning
from ecs_attention.formats.meshes import read_mesh
from ecs_attention.scene.mesh import flat_normals
from tests.formats.meshes.files import joined, only

pytestmark = pytest.mark.filterwarnings("error")


def triangles_in(path):
    """Counted from the file alone."""
    content = path.read_bytes()
    if path.suffix == ".obj":
        return sum(len(line.split()) - 3 for line in content.splitlines() if line.startswith(b"f "))
    if path.suffix != ".gltf":
        content = content[20 : 20 + int.from_bytes(content[12:16], "little")]
    header = json.loads(content)
    return (125 if path.stem == "SimpleInstancing" else 1) * sum(
        header["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"] // 3
        for node in header["nodes"]
        if "mesh" in node
        for primitive in header["meshes"][node["mesh"]]["primitives"]
    )


def test_published_models_load_whole_or_are_refused_by_name(data):
    unsupported = {"MeshPrimitiveModes": "points or lines", "Black_F_1_Busi": "EXT_meshopt_compression"}
    paths = [path for path in (data / "scenes").rglob("*") if path.suffix in (".gltf", ".glb", ".vrm", ".obj")]
    assert len(paths) == 44
    for path in paths:
        if path.stem in unsupported:
            with pytest.raises(InputError, match=unsupported[path.stem]):
                read_mesh(path)
            continue
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            parts = read_mesh(path)
        assert len(joined(parts)) == triangles_in(path), path
        agreement = (flat_normals(joined(parts)) * joined(parts, "normals")).sum(axis=(1, 2))
        assert (agreement >= 0).mean() > 0.99, path


@pytest.mark.parametrize("name", ["khronos/CesiumMan/glTF-Binary/CesiumMan.glb", "vrm/cryptovoxels.vrm"])
def test_published_figures_stand_upright(data, name):
    _, depth, height = joined(read_mesh(data / "scenes" / name)).reshape(-1, 3).T
    assert (height.min(), height.max()) == pytest.approx((0, 1.51), abs=0.03)
    assert np.ptp(depth) < 0.4


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("khronos/Duck/glTF-Binary/Duck.glb", "khronos/Duck/glTF-Draco/Duck.gltf"),
        ("khronos/Duck/glTF-Binary/Duck.glb", "khronos/Duck/glTF-Quantized/Duck.gltf"),
        ("kaykit_city/gltf/building_A.gltf", "kaykit_city/obj/building_A.obj"),
    ],
)
def test_published_encodings_of_one_model_agree(data, first, second):
    one, other = (read_mesh(data / "scenes" / name) for name in (first, second))
    for field in ("corners", "uvs"):
        assert_allclose(*(np.sort(joined(parts, field).mean(axis=1), axis=0) for parts in (one, other)), atol=2e-3)
    assert_allclose(only(one).material.texture, only(other).material.texture)
