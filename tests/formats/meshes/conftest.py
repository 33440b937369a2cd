import pytest

from ecs_attention.formats.meshes import read_mesh
from tests.formats.meshes.files import Model, png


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
