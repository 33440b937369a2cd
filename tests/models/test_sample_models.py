"""The Khronos sample models, drawn from the front, against what their published screenshots show."""

import warnings

import numpy as np
import pytest
from scipy import ndimage

import ecs_attention as ea
from ecs_attention.formats.meshes import read_mesh
from tests.scenes import EYES, add_agent

REFUSED = {"MeshPrimitiveModes": "points|lines", "Black_F_1_Busi": "meshopt"}


@pytest.fixture
def picture(new_sim, renderer, data):
    def draw(name, distance, centre=(0, 0)):
        """The view, and a function from a point on the model's front (x, up) to its colour."""
        sim = new_sim(renderer=renderer)
        with warnings.catch_warnings(action="ignore", category=ea.InputWarning):
            mesh = data / "scenes" / "khronos" / name / "glTF-Binary" / f"{name}.glb"
            sim.add_object(mesh=mesh, position=[-centre[0], 0, EYES - centre[1]], emissive=True)
        views = sim.look(add_agent(sim, position=(0, -distance), heading=90, vision={"field_of_view": 53.13}))
        image, zoom = views.image[0].astype(int), 256 / -views.positions[0, 1]
        return image, lambda x, up: image[round(127 - (up - centre[1]) * zoom), round(127 + (x - centre[0]) * zoom)]

    return draw


def test_mirrored_nodes_show_six_ticks_and_no_cross(picture):
    red, green, blue = np.moveaxis(picture("NegativeScaleTest", 11)[0], -1, 0)
    ticks = ndimage.binary_dilation((green > red + 50) & (green > blue + 50), iterations=2)
    assert ndimage.label(ticks)[1] == 6
    assert not (red > green + 60).any()


def test_texture_coordinates_put_each_marker_in_its_outer_corner(picture):
    image, colour_at = picture("TextureCoordinateTest", 2.7)
    strongest = {(-1, 1): [1, 1, 0], (1, 1): [1, 0, 0], (-1, -1): [0, 0, 1], (1, -1): [0, 1, 0]}
    for (x, up), channels in strongest.items():
        assert (colour_at(0.5 * x, 0.35 * up) > 180).tolist() == channels
        quarter = image[::-up, ::x][140:, 140:].max(axis=-1) < 60  # turned so that outward is down and right
        (outer_top, outer), inner = np.split(quarter[58:], 2, axis=1), quarter[:58, 58:]
        assert outer.sum() > 1.5 * max(outer_top.sum(), inner.sum())


@pytest.mark.parametrize(("x", "arrow"), [(0, 1.47), (1.5, 1.07), (3, 0.67)])
def test_an_alpha_mask_ends_at_its_green_arrow(picture, x, arrow):
    _, colour_at = picture("AlphaBlendModeTest", 3, centre=(x, 1.1))

    def is_striped(up):
        return np.ptp([colour_at(x + across, up) for across in np.linspace(-0.2, 0.2, 30)], axis=1).mean() > 45

    assert is_striped(arrow - 0.04)
    assert not is_striped(arrow + 0.04)


def test_vertex_colours_are_blended(picture):
    _, colour_at = picture("BoxVertexColors", 3, centre=(0.5, 0.5))
    reds = [colour_at(x, 0.5)[0] for x in (0.1, 0.5, 0.9)]
    assert reds[0] + 50 < reds[1] < reds[2] - 50


@pytest.mark.filterwarnings("ignore::ecs_attention.errors.InputWarning")
def test_every_model_is_seen_or_refused_by_name(new_sim, data):
    files = [file for file in (data / "scenes").rglob("*") if file.suffix in (".gltf", ".glb", ".obj", ".vrm")]
    assert len(files) > 40
    for file in files:
        sim = new_sim()
        if file.stem in REFUSED:
            with pytest.raises(ea.InputError, match=REFUSED[file.stem]):
                sim.add_object(mesh=file)
            continue
        corners = np.concatenate([part.corners for node in read_mesh(file).values() for part in node]).reshape(-1, 3)
        scale = 2 / np.ptp(corners, axis=0).max()
        model = sim.add_object(mesh=file, scale=scale, position=[0, 0, EYES - 0.5] - scale * corners.mean(axis=0))
        assert np.mean(sim.look(add_agent(sim, position=(0, -3), heading=90)).fovea == model) > 0.003, file
