import numpy as np
import pytest

import ecs_attention as ea
from ecs_attention.models.vision.percepts import blank_percepts
from ecs_attention.systems.stage import Stage
from ecs_attention.systems.vision import cameras
from tests.references import saliency as reference
from tests.scenes import EYES, add_agent, add_wall


@pytest.mark.parametrize("quality", ["full", "fast"])
def test_stimuli_patches_and_retina_match_the_images(new_sim, renderer, quality):
    sim = new_sim("plaza", agents=200, renderer=renderer, quality=quality)
    agents = sim.agents[:60]  # more than one GL atlas
    views = sim.look(agents)
    too_small = blank_percepts(1, stimuli=3, patches=3)
    percepts = sim.renderer.perceive(sim.resource(Stage).scene(sim), cameras(sim, sim.rows_of(agents)), too_small)
    for view in (0, 17, 59):
        ids, fovea, image = views.periphery[view], views.fovea[view], views.image[view]
        size, summary = len(ids), percepts.summaries[view]
        stimuli, patches = percepts.stimuli[view, : summary["stimuli"]], percepts.patches[view, : summary["patches"]]
        assert stimuli["entity"].tolist() == sorted(set(np.union1d(ids, fovea)) - {0})
        for index, stimulus in enumerate(stimuli):
            rows, columns = np.nonzero(ids == stimulus["entity"])
            assert (stimulus["pixels"], stimulus["fovea_pixels"]) == (len(rows), np.sum(fovea == stimulus["entity"]))
            own = patches[patches["stimulus"] == index]
            cells = np.bincount(rows * 16 // size * 16 + columns * 16 // size, minlength=256)
            assert np.bincount(own["cell"], own["pixels"], 256).tolist() == cells.tolist()
            if len(rows):
                assert stimulus["box"].tolist() == [columns.min(), columns.max(), rows.min(), rows.max()]
                np.testing.assert_allclose(
                    stimulus["colour"], image[2 * rows, 2 * columns].mean(axis=0) / 255, atol=1e-4
                )
        x, y = (np.floor((patches[axis] / np.tan(np.radians(50)) + 1) * size / 2).astype(int) for axis in "xy")
        assert ids[y, x].tolist() == stimuli["entity"][patches["stimulus"]].tolist()
        np.testing.assert_allclose(patches["depth"], views.depth[view, y, x], rtol=1e-5)
        retina = percepts.retinas[view].view(np.uint8).reshape(64, 64, 4)[..., :3]
        assert retina.tolist() == reference.retina(image).tolist()


def test_thousands_of_objects_in_view_are_all_found(sim):
    repeat = [{"count": 64, "step": [0, 0.07]}, {"count": 64, "step": [0, 0, 0.07]}]
    sim.add_object(shape="box", size=[0.01, 0.07, 0.07], position=[2, -2.2, EYES - 2.2], repeat=repeat)
    agent = add_agent(sim)
    assert len(sim.inspect(agent).stimuli) == 64 * 64
    sim.run(1)
    assert len(sim.memory(agent).sensory) == 128


def test_a_speck_is_recognised_only_if_it_is_already_known(sim):
    add_wall(sim, 50)
    speck = sim.add_object(shape="box", size=[0.01, 0.1, 0.05], position=[7, 0, EYES + 0.025], colour="red")
    agent = add_agent(sim, curiosity={"threshold": 10})

    def stimulus():
        return sim.inspect(agent).stimuli[-1]

    assert (stimulus()["entity"], stimulus()["fovea_pixels"], stimulus()["recognised"]) == (speck, 2, False)
    assert stimulus()["colour"][0] > 0.4
    sim.get(speck, ea.Transform).scale = (0.01, 1, 1)
    sim.run(1)
    sim.get(speck, ea.Transform).scale = (0.01, 0.1, 0.05)
    assert (stimulus()["fovea_pixels"], stimulus()["recognised"]) == (2, True)
