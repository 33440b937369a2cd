import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import ecs_attention as ea
from ecs_attention.formats import run_tables
from tests.scenes import add_agent, watch


def tables(folder):
    return {name: pq.read_table(folder / f"{name}.parquet") for name in ("entities", "poses", "fixations", "events")}


def test_the_tables_hold_what_happened(new_sim, tmp_path):
    sim = new_sim("pub", overrides={"crowds.guest.memory.long_duration": float("inf")})
    with ea.Recorder(sim, tmp_path):
        run = watch(sim, 3)
        leaver, late = sim.agents[2], add_agent(sim, name="latecomer")
        sim.despawn(leaver)
        sim.run(2)
    entities, poses, fixations, events = tables(tmp_path).values()

    assert entities.to_pylist()[-1] == {"entity": late, "name": "latecomer", "type": "person", "is_agent": True}
    assert poses.num_rows == 15 * 151
    assert poses["head_yaw"].to_numpy()[15 : 15 * 91] == pytest.approx(run.gaze["head_yaw"].ravel(), abs=1e-4)
    assert fixations["start"].to_pylist()[: len(run.fixations)] == run.fixations["start"].tolist()
    assert {"time": 3, "agent": leaver, "kind": "left", "target": 0} in events.to_pylist()
    ends = {}
    for row in fixations.sort_by("start").to_pylist():
        assert row["start"] >= ends.get(row["agent"], 0) - 1e-9
        assert row["duration"] > 0
        ends[row["agent"]] = row["start"] + row["duration"]
    assert 2.5 < ends.pop(leaver) <= 3 + 1e-9
    assert np.median(list(ends.values())) == pytest.approx(5)

    info = json.loads((tmp_path / "run.json").read_text(), parse_constant=pytest.fail)
    assert (info["format"], info["status"], info["seconds"], info["agents"]) == (1, "finished", 5, 16)
    assert info["world"]["objects"][0]["emissive"] is False
    assert info["timings"]["systems"]["VisionSystem"] > 0


def test_rows_are_written_as_the_run_goes_and_survive_an_error(new_sim, tmp_path, monkeypatch):
    monkeypatch.setattr(run_tables, "_GROUP_ROWS", 100)
    sim, sizes = new_sim("pub"), []

    def fail_after_two_seconds():
        with ea.Recorder(sim, tmp_path):
            for _ in range(2):
                sim.run(1)
                sizes.append((tmp_path / "poses.parquet").stat().st_size)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail_after_two_seconds()
    assert 1000 < sizes[0] < sizes[1]
    assert tables(tmp_path)["poses"].num_rows == 15 * 61
    assert json.loads((tmp_path / "run.json").read_text())["status"] == "failed"
