import base64
import io
import json
import re
import struct
import subprocess
import sys
import warnings

import DracoPy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image
from trimesh.exchange.gltf import load_glb
from trimesh.exchange.obj import load_obj

from ecs_attention.errors import InputError, InputWarning
from ecs_attention.formats.meshes import read_mesh, surfaces
from ecs_attention.scene.mesh import flat_normals

pytestmark = pytest.mark.filterwarnings("error")

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
UVS = [[0, 0], [1, 0], [0, 1]]
PIXELS = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [9, 9, 9, 0]]], np.uint8)
COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
HALF_IN_SRGB = 0.735357


def png():
    Image.fromarray(PIXELS).save(file := io.BytesIO(), "png")
    return file.getvalue()


class Model:
    """A glTF file of one triangle, for a test to alter."""

    def __init__(self, points=TRIANGLE):
        self.binary = b""
        self.primitive = {"attributes": {}}
        self.node = {"name": "thing", "mesh": 0}
        self.header = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
            "accessors": [],
            "bufferViews": [],
        }
        self.attribute("POSITION", points)

    def view(self, content):
        views = self.header["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content)})
        self.binary += content + bytes(-len(content) % 4)
        return len(views) - 1

    def accessor(self, values, dtype="f4", **settings):
        array = np.array(values, dtype).reshape(len(values), -1)
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array.shape[1]]
        layout = {"componentType": COMPONENT_TYPES[dtype], "count": len(array), "type": kind}
        self.header["accessors"].append({"bufferView": self.view(array.tobytes()), **layout, **settings})
        return len(self.header["accessors"]) - 1

    def attribute(self, name, *values, **settings):
        self.primitive["attributes"][name] = self.accessor(*values, **settings)

    def material(self, **settings):
        self.primitive["material"] = 0
        self.header["materials"] = [settings]

    def texture(self, sampler=(), **use):
        self.attribute("TEXCOORD_0", UVS)
        self.header["images"] = [{"bufferView": self.view(png())}]
        self.header["samplers"] = [dict(sampler)]
        self.header["textures"] = [{"source": 0, "sampler": 0}]
        self.material(pbrMetallicRoughness={"baseColorTexture": {"index": 0, **use}})

    def gltf(self, uri):
        return json.dumps({"buffers": [{"byteLength": len(self.binary), **uri}], **self.header}).encode()

    def glb(self):
        text = self.gltf({})
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("meshes")


@pytest.fixture(scope="module")
def read(folder):
    def read(content, name="model.glb", up="z"):
        (folder / name).write_bytes(content.glb() if isinstance(content, Model) else content)
        return read_mesh(folder / name, up=up)

    return read


@pytest.fixture
def read_obj(tmp_path):
    def read_obj(text, mtl=None):
        (tmp_path / "brick wall.png").write_bytes(png())
        if mtl is not None:
            (tmp_path / "my model.mtl").write_text("newmtl Material #1\n" + mtl)
            text = "mtllib my model.mtl\nusemtl Material #1\n" + text
        (tmp_path / "model.obj").write_bytes(text.encode())
        return read_mesh(tmp_path / "model.obj", up="z")

    return read_obj


def only(parts):
    ((surface,),) = parts.values()
    return surface


def joined(parts, field="corners"):
    return np.concatenate([getattr(surface, field) for part in parts.values() for surface in part])


def upward_areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


def refused(message):
    return pytest.raises(InputError, match=rf"^.*model\.\w+: .*{re.escape(message)}.*\Z")


# glTF geometry


def test_bare_triangle_is_grey_flat_and_z_up(read):
    surface = only(read(Model([[0, 0, 2], [1, 0, 2], [0, 1, 2]]), up="y"))
    assert surface.corners.tolist() == [[[0, -2, 0], [1, -2, 0], [0, -2, 1]]]
    assert surface.normals.tolist() == [[[0, -1, 0]] * 3]
    assert_allclose(surface.colours, [[[0.8, 0.8, 0.8, 1]] * 3])
    assert {a.dtype.name for a in (surface.corners, surface.normals, surface.colours, surface.uvs)} == {"float32"}


def test_node_transforms_nest(read):
    model = Model()
    model.node.update(scale=[2, 1, 1], rotation=[0, 0, 0.5**0.5, 0.5**0.5], translation=[1, 0, 0])
    model.header["nodes"].append({"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]})
    model.header["scenes"] = [{"nodes": [1]}]
    assert_allclose(only(read(model)).corners, [[[1, 0, 5], [1, 2, 5], [0, 0, 5]]], atol=1e-6)


@given(st.tuples(*[st.sampled_from([-2, -1, 0.5, 3])] * 3), st.tuples(*[st.integers(1, 9)] * 4))
def test_winding_agrees_with_normals_under_any_transform(read, scale, rotation):
    model = Model()
    model.attribute("NORMAL", [[0, 0, 1]] * 3)
    model.node.update(scale=scale, rotation=rotation)
    surface = only(read(model))
    assert_allclose(surface.normals, flat_normals(surface.corners), atol=1e-5)


def test_names_are_unique_and_primitives_stay_together(read):
    model = Model()
    model.header["meshes"][0]["primitives"] *= 2
    model.header["nodes"] += [model.node, {"name": "thing.2", "mesh": 0}, {"mesh": 0, "camera": 0}]
    del model.header["scenes"]
    sizes = {name: len(part) for name, part in read(model).items()}
    assert sizes == {"thing": 2, "thing.3": 2, "thing.2": 2, "node3": 2}


def test_meshes_outside_the_scene_are_reported(read):
    model = Model()
    model.header["nodes"].append({"mesh": 0})
    with pytest.warns(InputWarning, match="leaves out 1"):
        assert list(read(model)) == ["thing"]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2, 4]), (6, [0, 1, 2, 4, 3])])
def test_strips_and_fans(read, mode, order):
    model = Model([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0], [1, 3, 0]])
    model.primitive.update(mode=mode, indices=model.accessor(order, "u1"))
    areas = upward_areas(only(read(model)).corners)
    assert (len(areas), areas.sum(), areas.min()) == (3, 5, 1)


def test_a_primitive_may_use_part_of_its_vertices(read):
    model = Model([[np.nan] * 3, *TRIANGLE[::-1]])
    model.attribute("COLOR_0", [[0, 0, 0], *np.eye(3)])
    model.primitive["indices"] = model.accessor([3, 2, 1], "u1")
    surface = only(read(model))
    assert surface.corners.tolist() == [TRIANGLE]
    assert surface.colours[0].tolist() == [[0, 0, 1, 1], [0, 1, 0, 1], [1, 0, 0, 1]]


def test_instances(read):
    model = Model()
    copies = {"TRANSLATION": model.accessor([[0, 0, 1], [0, 0, 2]]), "SCALE": model.accessor([[1] * 3, [-1, 1, 1]])}
    model.node.update(scale=[1, 1, 10], extensions={"EXT_mesh_gpu_instancing": {"attributes": copies}})
    corners = only(read(model)).corners
    assert corners[:, 0, 2].tolist() == [10, 20]
    assert upward_areas(corners).tolist() == [0.5, 0.5]


def sparse_model():
    model = Model()
    model.header["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": model.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": model.view(np.array([0, 7, 0], "f4").tobytes())},
    }
    return model


def test_sparse_accessor(read):
    assert only(read(sparse_model())).corners.tolist() == [[[0, 0, 0], [1, 0, 0], [0, 7, 0]]]


def test_default_morph_weights(read):
    model = Model()
    model.primitive["targets"] = [{"POSITION": model.accessor([[0, 0, 4]] * 3)}]
    model.header["meshes"][0]["weights"] = [0.5]
    assert only(read(model)).corners[..., 2].tolist() == [[2, 2, 2]]
    model.node["weights"] = [0.25]
    assert only(read(model)).corners[..., 2].tolist() == [[1, 1, 1]]


def test_joints_and_not_the_node_place_a_skin(read):
    model = Model()
    model.attribute("JOINTS_0", [[0, 1, 0, 0]] * 3, "u1")
    model.attribute("WEIGHTS_0", [[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]])
    bind = np.stack([np.eye(4)] * 2)
    bind[1, 3, 2] = -1
    model.header["skins"] = [{"joints": [1, 2], "inverseBindMatrices": model.accessor(bind)}]
    model.header["nodes"] += [{"translation": [0, 0, 2], "children": [2]}, {"translation": [0, 0, 3]}]
    model.header["scenes"] = [{"nodes": [0, 1]}]
    model.node.update(skin=0, translation=[9, 9, 9])
    assert only(read(model)).corners.tolist() == [[[0, 0, 2], [1, 0, 4], [0, 1, 3]]]


def test_draco(read, capfd):
    model = Model()
    model.primitive["indices"] = model.accessor([0, 1, 2], "u2")
    for accessor in model.header["accessors"]:
        del accessor["bufferView"]
    packed = DracoPy.encode(np.array(TRIANGLE, float), np.array([[0, 1, 2]]), preserve_order=True)
    draco = {"bufferView": model.view(packed), "attributes": {"POSITION": 0}}
    model.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    assert_allclose(only(read(model)).corners, [TRIANGLE], atol=1e-3)
    draco["bufferView"] = model.view(packed[:20])
    with refused("KHR_draco_mesh_compression data that cannot be decoded"):
        read(model)
    assert capfd.readouterr() == ("", "")


def test_gltf_with_embedded_linked_and_missing_buffers(read, folder):
    model = Model()
    (folder / "my data.bin").write_bytes(model.binary)
    (folder / "short.bin").write_bytes(model.binary[:-4])
    for uri in ("my%20data.bin", "data:;base64," + base64.b64encode(model.binary).decode()):
        assert only(read(model.gltf({"uri": uri}), "model.gltf")).corners.tolist() == [TRIANGLE]
    for uri, message in [("gone.bin", "needs 'gone.bin', which is missing"), ("short.bin", "is cut off")]:
        with refused(message):
            read(model.gltf({"uri": uri}), "model.gltf")


# glTF materials


def test_colours_multiply_in_linear_light(read):
    model = Model()
    model.attribute("COLOR_0", [[65535, 32768, 0, 65535]] * 3, "u2", normalized=True)
    assert_allclose(only(read(model)).colours[0, 0], [1, HALF_IN_SRGB, 0, 1], atol=1e-4)
    model.material(pbrMetallicRoughness={"baseColorFactor": [0.5, 0.5, 1, 0.5]})
    assert_allclose(only(read(model)).colours[0, 0], [HALF_IN_SRGB, 0.5371, 0, 0.5], atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "field", "value"),
    [
        ({"alphaCutoff": 0.3}, "cutoff", 0),
        ({"alphaMode": "MASK"}, "cutoff", 0.5),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, "cutoff", 0.3),
        ({}, "double_sided", False),
        ({"doubleSided": True}, "double_sided", True),
        ({"extensions": {"KHR_materials_unlit": {}}}, "unlit", True),
        ({"emissiveFactor": [1, 0.5, 0]}, "emissive", (1, HALF_IN_SRGB, 0)),
    ],
)
def test_material_settings(read, settings, field, value):
    model = Model()
    model.material(**settings)
    assert getattr(only(read(model)).material, field) == pytest.approx(value, abs=1e-5)


def test_two_blended_materials_warn_once_and_share_their_image(read):
    model = Model()
    model.texture()
    model.header["materials"][0].update(alphaMode="BLEND", emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0})
    model.header["materials"] *= 2
    model.header["meshes"][0]["primitives"].append({**model.primitive, "material": 1})
    with pytest.warns(InputWarning, match="blended") as caught:
        first, second = read(model)["thing"]
    assert (len(caught), first.material.cutoff) == (1, 0.5)
    assert first.material.texture is second.material.texture is first.material.emissive_texture
    assert first.material.texture.tolist() == PIXELS.tolist()
    assert first.uvs.tolist() == [UVS]


def test_second_uv_set_of_integers_with_a_transform(read):
    model = Model()
    transform = {"offset": [10, 20], "rotation": np.pi / 2, "scale": [2, 3]}
    model.texture(texCoord=1, extensions={"KHR_texture_transform": transform})
    model.attribute("TEXCOORD_1", [[255, 0], [0, 255], [0, 0]], "u1", normalized=True)
    assert_allclose(only(read(model)).uvs, [[[10, 18], [13, 20], [10, 20]]])


def test_wrap_modes(read):
    model = Model()
    model.texture(sampler={"wrapS": 33648, "wrapT": 33071})
    surface = only(read(model))
    assert surface.material.clamp == (False, True)
    assert surface.material.texture.tolist() == PIXELS[:, [0, 1, 1, 0]].tolist()
    assert surface.uvs.tolist() == [[[0, 0], [0.5, 0], [0, 1]]]


# glTF faults

FAULTS = {
    "points or lines": lambda m: m.primitive.update(mode=1),
    "'EXT_meshopt_compression'": lambda m: m.header.update(extensionsRequired=["EXT_meshopt_compression"]),
    "version '1.0'": lambda m: m.header.update(asset={"version": "1.0"}),
    "vertices that are NaN": lambda m: m.attribute("POSITION", [[np.nan, 0, 0]] * 3),
    "or infinite": lambda m: m.node.update(scale=[1e300, 1, 1]),
    "index out of range": lambda m: m.primitive.update(indices=m.accessor([0, 1, 3], "u2")),
    "not whole triangles": lambda m: m.primitive.update(indices=m.accessor([0, 1], "u2")),
    "no triangles": lambda m: m.node.pop("mesh"),
    "more than 5,000,000 triangles": lambda m: m.header["accessors"][0].update(count=15_000_003),
    "does not fit": lambda m: m.header["accessors"][0].update(count=6),
    "its own ancestor": lambda m: m.node.update(children=[0]),
    "materials[-1]": lambda m: m.primitive.update(material=-1),
    "without TEXCOORD_1": lambda m: m.texture(texCoord=1),
    "needs 'gone.png'": lambda m: m.header.update(images=[{"uri": "gone.png"}]),
    "not a readable image": lambda m: m.header.update(images=[{"bufferView": 0}]),
    "never fetched": lambda m: m.header.update(images=[{"uri": "file:///brick.png"}]),
    "textures differently": lambda m: m.header["materials"][0].update(
        emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0, "texCoord": 1}
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(read, message):
    model = Model()
    model.texture()
    FAULTS[message](model)
    with refused(message):
        read(model)


@pytest.mark.parametrize("suffix", ["glb", "gltf", "vrm", "obj"])
def test_missing_empty_and_garbage_files(read, tmp_path, suffix):
    with refused("is missing"):
        read_mesh(tmp_path / f"model.{suffix}")
    with refused("is empty"):
        read(b"", f"model.{suffix}")
    with refused("is not"):
        read(bytes(range(256)), f"model.{suffix}")


def test_other_formats(read):
    with refused("export it as .gltf"):
        read(b"solid", "model.stl")


def test_a_glb_cut_anywhere_is_refused(read):
    whole = Model().glb()
    for length in range(4, len(whole), 7):
        with refused("cut off"):
            read(whole[:length])


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@given(st.data(), st.sampled_from([None, -1, 0, 1, 1.5, 10**30, float("nan"), "a\nb", [], {}, [[]]]))
def test_any_header_value_reads_or_gives_one_line(read, data, value):
    model = sparse_model()
    model.texture()
    everywhere = list(places(model.header))
    container, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
    container[key] = value
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            result = joined(read(model))
    except InputError as error:
        result = str(error)
    assert "\n" not in result if isinstance(result, str) else result.shape == (1, 3, 3)


# OBJ

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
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


# trimesh: when one of these fails, a workaround can go.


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


# Published models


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
