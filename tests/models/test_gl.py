"""How the GL renderer moves batches to and from the driver. What it draws is in test_rendering.py."""

import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.models.vision import gl as gl_module
from ecs_attention.models.vision.contract import blank_frames
from ecs_attention.models.vision.percepts import blank_percepts
from ecs_attention.systems.stage import Stage
from ecs_attention.systems.vision import cameras

VIEWS = 130  # two whole batches and part of a third


@pytest.fixture
def plaza(gl, new_sim, monkeypatch):
    """Makes a renderer, a scene and cameras. Either way of reading pixels works on any driver."""

    def make(software, threads=2):
        monkeypatch.setattr(gl_module, "is_software", lambda device: software)
        sim = new_sim("plaza", agents=VIEWS, renderer="gl", quality="fast", threads=threads)
        return sim.renderer, sim.resource(Stage).scene(sim), cameras(sim, sim.rows(ea.Gaze))

    return make


def same(first, second):
    return all(np.array_equal(*pair) for pair in zip(first, second, strict=True))


@pytest.mark.parametrize("views", [0, 1, 57, VIEWS])
def test_pixel_buffers_and_more_threads_change_no_pixel(plaza, views):
    setups = plaza(software=True, threads=1), plaza(software=False, threads=5)
    assert same(*(renderer.render(scene, aimed[:views]) for renderer, scene, aimed in setups))


@pytest.mark.parametrize("software", [True, False])
def test_frames_and_percepts_together_are_as_each_alone(plaza, software):
    renderer, scene, aimed = plaza(software)
    frames, percepts = blank_frames(VIEWS, renderer.size), blank_percepts(VIEWS)
    renderer._draw(scene, aimed, frames, percepts)
    assert percepts.summaries["stimuli"].min() > 0
    assert same(frames, renderer.render(scene, aimed))
    assert same(percepts, renderer.perceive(scene, aimed, blank_percepts(VIEWS)))


@pytest.mark.parametrize("software", [True, False])
def test_buffers_grow_and_keep_nothing_from_before(plaza, software):
    used, scene, aimed = plaza(software)
    used.render(scene, aimed[-1:])
    for part in (slice(VIEWS), slice(3, 5)):
        assert same(used.render(scene, aimed[part]), plaza(software)[0].render(scene, aimed[part]))


@pytest.mark.parametrize("step", ["gl_vertices.fill_streams", "gl.finish_views"])
def test_an_error_leaves_no_buffer_mapped(plaza, monkeypatch, step):
    renderer, scene, aimed = plaza(software=False)
    before = renderer.render(scene, aimed)
    with monkeypatch.context() as patch:
        patch.setattr(f"ecs_attention.models.vision.{step}", None)
        with pytest.raises(TypeError):
            renderer.render(scene, aimed)
    assert same(before, renderer.render(scene, aimed))
