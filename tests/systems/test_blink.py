import numpy as np
import pytest

from ecs_attention.models.gaze.blinks import evoked_closure, evoked_probability
from tests.scenes import add_agent, toward, watch


def test_evoked_blinks_follow_the_thesis():
    assert [evoked_probability(float(each)) for each in (0, 20, 35, 50, 75, 120)] == pytest.approx(
        [0, 0.2, 0.4, 0.6, 1, 1]
    )
    assert [evoked_closure(float(each)) for each in (17, 33, 50)] == pytest.approx([0.67, 0.97, 1])


@pytest.mark.parametrize(
    ("mode", "a_minute", "with_shifts"),
    [("none", 0, 0), ("regular", 20, 0), ("evoked", 30, 30), ("probabilistic", 12, 12), ("mixed", 20, 11.5)],
)
def test_the_five_modes(new_sim, mode, a_minute, with_shifts):
    """Every two seconds the head turns 35 degrees, which evokes a blink four times in ten."""
    sim = new_sim(rate=10, quality="fast")
    keys = {
        "blink": {"mode": mode},
        "curiosity": {"threshold": 10},
        "gaze": {"head_movement": 1},
        "vision": {"interval": 99},
    }
    crowd = sim.add_crowd(count=40, area=[[0, 0], [9, 0], [9, 9], [0, 9]], heading=0, **keys)
    blinks, shifts = [], []
    sim.run(0.5)
    for turn in range(30):
        sim.look_at(crowd, toward(35 * (1 - turn % 2), 1e5), seconds=9)
        run = watch(sim, 2)
        blinks += run.events("blink")[["agent", "time"]].tolist()
        shifts += run.events("saccade")[["agent", "time"]].tolist()
    assert len(blinks) / 40 == pytest.approx(a_minute, abs=1.5)
    assert len(set(blinks) & set(shifts)) / 40 == pytest.approx(with_shifts, abs=1.5)


def test_regular_blinks_are_irregularly_spaced_unless_asked(new_sim):
    spreads = []
    for keys in ({}, {"irregularity": 0}):
        sim = new_sim(rate=5)
        add_agent(sim, blink=keys, vision={"interval": 999})
        gaps = np.diff(watch(sim, 300).events("blink")["time"])
        spreads.append(np.log(gaps).std())
    assert spreads == pytest.approx([0.6, 0], abs=0.1)


def test_lids_close_faster_than_they_open(new_sim):
    sim = new_sim(rate=200)
    add_agent(sim, blink={"mode": "regular", "irregularity": 0})
    eyelid = watch(sim, 6.5).eyelid
    assert (eyelid.min(), eyelid.max()) == (0, pytest.approx(1, abs=0.01))
    assert np.diff(eyelid).max() > -1.8 * np.diff(eyelid).min()


@pytest.mark.parametrize("rate", [0, 5, 12, 30])
def test_the_rate_holds_in_a_crowd_that_turns_its_heads(new_sim, rate):
    sim = new_sim(
        "plaza",
        agents=40,
        quality="fast",
        overrides={"crowds.0.blink.rate": rate, "crowds.1.blink.rate": rate, "rate": 15},
    )
    assert len(watch(sim, 45).events("blink")) / 40 / 0.75 == pytest.approx(rate, abs=2.5 if rate else 0)
