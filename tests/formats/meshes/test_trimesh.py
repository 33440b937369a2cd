"""What is relied on of trimesh: when one of these fails, a workaround can go."""

import io
import subprocess
import sys

import pytest
from trimesh.exchange.gltf import load_glb
from trimesh.exchange.obj import load_obj

from tests.formats.meshes.files import POINTS, TRIANGLE, Model, sparse_model

pytestmark = pytest.mark.filterwarnings("error")


def test_trimesh_drops_fans():
    model = Model()
    model.primitive["mode"] = 6
    model.header["nodes"] = [{}]
    assert not load_glb(io.BytesIO(model.glb()))["geometry"]


def test_trimesh_ignores_sparse_accessors():
    (mesh,) = load_glb(io.BytesIO(sparse_model().glb()))["geometry"].values()
    assert mesh["vertices"].tolist() == TRIANGLE


def test_trimesh_counts_negative_indices_from_the_end_of_the_file():
    (mesh,) = load_obj(io.StringIO(POINTS + "f -3 -2 -1\nv 9 9 9\n"))["geometry"].values()
    assert [9, 9, 9] in mesh["vertices"].tolist()


def test_trimesh_is_imported_late():
    code = "import sys, ecs_attention.formats.meshes; sys.exit('trimesh' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
