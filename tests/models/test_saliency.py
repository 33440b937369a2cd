import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage

import ecs_attention as ea
from ecs_attention.compiled.arrays import aligned_zeros
from ecs_attention.compiled.kernel import kernel
from ecs_attention.models.saliency import pyramids, winners
from ecs_attention.models.saliency.conspicuity import blank_workspace, conspicuity_maps
from ecs_attention.models.saliency.retina import blank_reduction, reduce_rgb
from ecs_attention.models.vision.contract import CAMERA
from tests.references import saliency as reference

SIZES = [64, 32, 16, 8, 4, 2, 1]


def blotches(seed, count):
    random = np.random.default_rng(seed)
    noise = ndimage.gaussian_filter(random.normal(size=(count, 256, 256, 3)), (0, 5, 8, 0))
    return np.clip(128 + noise / noise.std() * random.uniform(5, 70, (count, 1, 1, 1)), 0, 255).astype(np.uint8)


@kernel
def gaussian_and_gabor(intensity, energy, lines):
    pyramids.reduce_levels(intensity, 64, 1)
    pyramids.gabor_energy(intensity, energy, lines)


def test_gaussian_and_gabor_pyramids_match_scipy():
    (intensity,), energy = pyramids.blank_pyramids(1), pyramids.blank_pyramids(4)
    intensity[:64, :64] = np.random.default_rng(0).random((64, 64, 16))
    gaussian_and_gabor(intensity, energy, pyramids.blank_lines())
    for lane in (0, 15):
        for size, level in zip(SIZES, reference.pyramid(intensity[:64, :64, lane].astype(float)), strict=True):
            place = np.s_[128 - 2 * size : 128 - size, :size, lane]
            np.testing.assert_allclose(intensity[place], level, atol=1e-6)
            for own, angle in zip(energy, pyramids.ORIENTATIONS, strict=True):
                np.testing.assert_allclose(own[place], reference.gabor_energy(level, angle), atol=1e-6)


def test_conspicuity_maps_match_scipy_in_every_lane():
    images, retinas = blotches(1, 19), aligned_zeros((19, 64, 64), np.int32)
    given_maps = np.random.default_rng(2).random((19, 16, 16)) ** 8 * np.linspace(0.1, 3, 19)[:, None, None]
    maps = np.zeros((19, 4, 16, 16), np.float32)
    maps[:, 3] = given_maps
    reduce_rgb(images.reshape(19, 256, -1), retinas, blank_reduction())
    conspicuity_maps(retinas, maps, blank_workspace(), 0, 1)
    for image, given_map, own in zip(images, given_maps, maps, strict=True):
        np.testing.assert_allclose(own[:3], reference.conspicuity(image), rtol=2e-3, atol=1e-5)
        np.testing.assert_allclose(own[3], reference.amplified(given_map, 1), rtol=1e-4, atol=1e-9)
    assert maps[:, :3].max(axis=(0, 2, 3)).min() > 0.02


def search_array(target, distractor, place, ground=(90, 90, 90), size=512):
    """Bars, each (colour, degrees), in a jittered 6x6 grid. Returns the image and the target's centre."""
    image = Image.new("RGB", (size, size), ground)
    centres = (
        (np.indices((6, 6)).reshape(2, -1).T + 0.5 + np.random.default_rng(place).uniform(-0.1, 0.1, (36, 2)))
        * size
        / 6
    )
    for index, centre in enumerate(centres):
        colour, degrees = target if index == place else distractor
        half = np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))]) * size / 20
        ImageDraw.Draw(image).line([*(centre - half), *(centre + half)], colour, size // 45)
    return np.asarray(image), centres[place]


@pytest.mark.parametrize(
    ("target", "distractor"),
    [
        (((200, 40, 30), 90), ((40, 200, 30), 90)),
        (((40, 60, 230), 0), ((160, 160, 10), 0)),
        (((255, 255, 255), 90), ((140, 140, 140), 90)),
        (((0, 0, 0), 45), ((65, 65, 65), 45)),
        (((230, 230, 230), 0), ((230, 230, 230), 90)),
        (((230, 230, 230), 135), ((230, 230, 230), 45)),
        (((0, 0, 0), 45), ((0, 0, 0), 90)),
    ],
)
@pytest.mark.parametrize("place", [7, 16, 20, 28, 33])
def test_a_singleton_pops_out(target, distractor, place):
    image, centre = search_array(target, distractor, place)
    y, x = np.unravel_index(ea.saliency_map(image).argmax(), image.shape[:2])
    assert np.hypot(x - centre[0], y - centre[1]) < 36


def test_the_target_of_a_published_search_array_pops_out(data):
    (file,) = (data / "fixations" / "popout" / "images").iterdir()
    y, x = np.unravel_index(ea.saliency_map(np.asarray(Image.open(file))).argmax(), (1024, 1024))
    assert (753 <= x <= 828, 625 <= y <= 700) == (True, True)


@given(colour=st.tuples(*[st.integers(3, 252)] * 3))
def test_a_blank_wall_with_sensor_noise_draws_nothing(colour):
    noise = np.random.default_rng(0).integers(-3, 4, (256, 256, 3))
    assert ea.saliency_map((noise + colour).astype(np.uint8)).max() < 0.003


def test_the_scale_is_absolute_and_two_equal_spots_do_not_cancel():
    images = np.full((4, 256, 256, 3), 128, np.uint8)
    for image, level in zip(images, (134, 150, 255, 255), strict=True):
        image[112:144, 48:80] = level
    images[3, 112:144, 176:208] = 255
    faint, mild, strong, twin = ea.saliency_map(images, cells=True)
    assert 3 * faint.max() < mild.max() < strong.max()
    assert twin[:, :8].max() == pytest.approx(twin[:, 8:].max(), rel=0.01)
    assert twin.max() > ea.Curiosity().threshold


@given(height=st.integers(1, 700), width=st.integers(1, 700))
def test_a_map_has_its_images_size(height, width):
    image = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
    saliency = ea.saliency_map(image)
    assert (saliency.shape, saliency.dtype) == ((height, width), np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 1.001


def test_a_batch_gives_what_its_images_give_alone_with_any_threads():
    images = blotches(3, 35)
    together = ea.saliency_map(images, threads=2)
    assert np.array_equal(together, ea.saliency_map(list(images), threads=1))
    assert np.array_equal(together[33], ea.saliency_map(images[33]))


def test_the_centre_bias_is_a_gaussian():
    image, offsets = blotches(4, 1)[0], (np.arange(16) - 7.5) / 16
    bias = np.exp(-(offsets[:, None] ** 2 + offsets**2) / (2 * 0.25**2))
    plain, biased = (ea.saliency_map(image, cells=True, centre_bias=flag) for flag in (False, True))
    np.testing.assert_allclose(biased, plain * bias, rtol=1e-5)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (np.zeros((8, 8, 3)), "must be uint8"),
        (np.zeros((3, 8, 8), np.uint8), "shape"),
        (np.zeros((0, 8, 3), np.uint8), "shape"),
        ([np.zeros((8, 8, 3), np.uint8), np.zeros((9, 8, 3), np.uint8)], "one size"),
    ],
)
def test_bad_images_are_refused(images, message):
    with pytest.raises(ea.InputError, match=message):
        ea.saliency_map(images)


def test_winners_are_sampled_in_proportion_to_a_power():
    drive = np.zeros((16, 16), np.float32)
    assert winners.sample_winner(drive, 0.5, 1, 1) == -1
    drive.flat[[5, 77, 200]] = 0.1, 0.2, 0.3
    counts = np.bincount([winners.sample_winner(drive, 0.5, 1, agent) for agent in range(5000)], minlength=256)
    assert counts[[5, 77, 200]] / 5000 == pytest.approx(np.array([1, 4, 9]) / 14, abs=0.02)
    assert winners.sample_winner(drive, 0.0, 1, 1) == 200


@given(strongest=st.floats(0.032, 1), cell=st.integers(0, 255))
def test_the_strongest_neuron_fires_when_the_membrane_equation_says(strongest, cell):
    drive, scratch = np.full((2, 16, 16), 0.9 * strongest, np.float32)
    drive.flat[cell] = strongest
    winner, seconds = winners.first_to_fire(drive, 0.03, scratch)
    assert winner == cell
    assert -1e-6 <= seconds + winners.MEMBRANE * np.log(1 - 0.03 / strongest) <= 0.002001
    assert winners.first_to_fire(drive, 1.01 * strongest, scratch)[0] == -1


@kernel
def inhibit(drive, trails, cameras, time):
    winners.inhibit_places(drive, trails[0], cameras[0], time)


def test_an_inhibited_place_is_a_gaussian_in_angle_that_recovers():
    trails, cameras, drive = np.zeros(1, winners.TRAIL), np.zeros(1, CAMERA), np.ones((16, 16), np.float32)
    cameras["axes"], cameras["tangent"] = np.eye(3), 1
    trails["direction"][0, 3], trails["time"][0, 3] = (0.6, 0, 0.8), 2
    inhibit(drive, trails, cameras, 2.5)
    steps = (np.arange(16) - 7.5) / 8
    rays = np.stack(np.broadcast_arrays(steps, steps[:, None], 1), axis=-1)
    degrees = np.degrees(np.arccos(rays @ (0.6, 0, 0.8) / np.linalg.norm(rays, axis=-1)))
    np.testing.assert_allclose(drive, 1 - np.exp(-0.5 / 1.5 - degrees**2 / (2 * 10**2)), atol=0.005)
