import pytest
from numpy.testing import assert_allclose

from ecs_attention.errors import InputWarning
from ecs_attention.formats.meshes import surfaces
from tests.formats.meshes.files import PIXELS, POINTS, TRIANGLE, only, refused, upward_areas

pytestmark = pytest.mark.filterwarnings("error")


MAPPED = POINTS + "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"


@pytest.mark.parametrize(
    "text",
    [
        POINTS + "f 1 2 3",
        "\ufeff" + POINTS.replace("\n", "\r\n") + "f 1 2 3\r\n",
        "  v\t0 0 0 1\nV 1e0 0 0 # note\n# C:\\\n\tv  0 +1. .0\n f 1 \\\n 2 3 # note\n",
        POINTS + "f -3 -2 -1\nv 9 9 9\n",
        POINTS + "f 1// 2// 3//\n",
    ],
)
def test_obj_spellings(read_obj, text):
    surface = only(read_obj(text))
    assert surface.corners.tolist() == [TRIANGLE]
    assert surface.material.double_sided
    assert_allclose(surface.colours, [[[0.8, 0.8, 0.8, 1]] * 3])


def test_obj_objects_with_faces_of_mixed_forms(read_obj):
    faces = "f 1 2 3\ng a\nf 1//1 2//1 4//1 3//1\nf 1 2 3\ng b\nf 1 2 4\no c\ng d\nf 1 2 3\n"
    parts = read_obj(POINTS + "v 1 1 0\nvn 0 2 0\n" + faces)
    assert {name: len(part[0].corners) for name, part in parts.items()} == {"model": 1, "a": 3, "b": 1, "c": 1}
    assert sorted(parts["a"][0].normals[:, 0].tolist()) == [[0, 0, 1], [0, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize("direction", [1, -1])
def test_obj_concave_face_keeps_its_notch(read_obj, start, direction):
    outline = "v 0 0 0\nv 3 0 0\nv 3 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n"
    face = " ".join(f"{(start + direction * step) % 6 + 1}//1" for step in range(6))
    areas = direction * upward_areas(only(read_obj(f"{outline}vn 0 0 1\nf {face}")).corners)
    assert (areas.sum(), (areas >= 0).all()) == (5, True)


@pytest.mark.parametrize("full", [1, 255])
def test_obj_vertex_colours_tint_the_material(read_obj, full):
    surface = only(read_obj(f"v 0 0 0 {full} 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "Kd 0.5 0.25 1\nKe 0 1 0"))
    assert surface.colours[0, :2].tolist() == [[0.5, 0, 0, 1], [0.5, 0.25, 1, 1]]
    assert surface.material.emissive == (0, 1, 0)


def test_obj_texture_has_v_downward(read_obj):
    surface = only(read_obj(MAPPED, "Kd 0 0 0\nmap_Kd -s 2 1 1 -clamp on C:\\art\\brick wall.png"))
    assert surface.uvs.tolist() == [[[0, 1], [2, 1], [0, 0]]]
    assert surface.material.texture.tolist() == PIXELS.tolist()
    assert surface.material.clamp == (True, True)
    assert (surface.colours == 1).all()


@pytest.mark.parametrize(
    ("text", "mtl", "message"),
    [
        ("mtllib gone.mtl\nusemtl a\n" + MAPPED, None, "'gone.mtl' is missing"),
        ("usemtl other\n" + MAPPED, "Kd 1 0 0", "'other' is not defined"),
        (MAPPED, "d 0.6", "blended"),
        (POINTS + "f 1 2 3", "map_Kd brick wall.png", "no UVs"),
    ],
)
def test_obj_warnings(read_obj, text, mtl, message):
    with pytest.warns(InputWarning, match=message) as caught:
        assert only(read_obj(text, mtl)).corners.tolist() == [TRIANGLE]
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("text", "mtl", "message"),
    [
        (POINTS, None, "no triangles"),
        (POINTS + "f 1 2", None, "line 4: face '1 2' is cut off"),
        (POINTS + "f 0 1 2", None, "line 4: face '0 1 2'"),
        (POINTS + "f -4 1 2", None, "out of range"),
        (POINTS + "f 1 2 4", None, "out of range"),
        ("f 1 2 3", None, "out of range"),
        (MAPPED + "f 1/1 2/2 3/4", None, "out of range"),
        (POINTS + "vn 0 0 1\nf 1//1 2//1 3//2", None, "out of range"),
        (POINTS + "f 1//1 2//1 3//1", None, "out of range"),
        ("v nan 0 0\n" + MAPPED, None, "line 1: 'v nan 0 0'"),
        ("v 1e999 0 0\n" + MAPPED, None, "infinite"),
        (MAPPED + "l 1 2", None, "line 8: has lines"),
        (MAPPED, "map_Kd gone.png", "needs 'gone.png'"),
        (MAPPED, "Kd 0,5 1 1", "kd '0,5 1 1'"),
    ],
)
def test_obj_faults_are_named(read_obj, text, mtl, message):
    with refused(message):
        read_obj(text, mtl)


def test_obj_triangle_limit_counts_polygons(read_obj, monkeypatch):
    monkeypatch.setattr(surfaces, "MAX_TRIANGLES", 1)
    with refused("more than 1 triangles"):
        read_obj(POINTS + "v 1 1 0\nf 1 2 4 3")
