"""Small mesh files made in the tests, and ways to look at what is read from them."""

import io
import json
import re
import struct

import numpy as np
import pytest
from PIL import Image

from ecs_attention.errors import InputError

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
UVS = [[0, 0], [1, 0], [0, 1]]
PIXELS = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [9, 9, 9, 0]]], np.uint8)
COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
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


def sparse_model():
    model = Model()
    model.header["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": model.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": model.view(np.array([0, 7, 0], "f4").tobytes())},
    }
    return model


def only(parts):
    ((surface,),) = parts.values()
    return surface


def joined(parts, field="corners"):
    return np.concatenate([getattr(surface, field) for part in parts.values() for surface in part])


def upward_areas(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


def refused(message):
    return pytest.raises(InputError, match=rf"^.*model\.\w+: .*{re.escape(message)}.*\Z")
