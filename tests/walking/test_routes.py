"""Routes among obstacles, checked against shortest paths on the plain visibility graph."""

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

import ecs_attention as ea
from tests.walking.stages import add_walker, box, follow, places, stage

metres = st.integers(10, 190).map(lambda each: each / 10)
walls = st.lists(st.tuples(metres, metres, st.integers(2, 12), st.integers(0, 11)), min_size=1, max_size=10)


def add_wall(sim, x, y, length, heading=90):
    return sim.add_object(shape="box", size=[length, 0.3, 2], position=[x, y, 1], heading=heading)


def shortest(free, start, goal):
    points = np.vstack([start, goal, shapely.get_coordinates(free)])
    lines = shapely.linestrings(np.stack(np.broadcast_arrays(points[:, None], points), axis=2))
    shapely.prepare(roomy := free.buffer(1e-6))
    return dijkstra(shapely.length(lines) * shapely.covers(roomy, lines), indices=0)[1]


@given(walls, st.tuples(metres, metres), st.tuples(metres, metres))
@settings(max_examples=120)
def test_a_route_is_found_if_there_is_one_and_is_nearly_the_shortest(walls, start, goal):
    with ea.Simulation(renderer="cpu") as sim:
        _, keys = stage(lambda **_: sim, False, box(0, 0, 20, 20))
        for x, y, length, turn in walls:
            add_wall(sim, x, y, length, 15 * turn)
        free = sim.free_space
        assume(free.contains(shapely.Point(start)) and free.contains(shapely.Point(goal).buffer(0.4)))
        assume(np.linalg.norm(np.subtract(start, goal)) > 0.5)
        if (best := shortest(free, start, goal)) == np.inf:
            with pytest.raises(ea.InputError, match="cannot be reached"):
                add_walker(sim, start, goal)
            return
        add_walker(sim, start, goal, then="leave", **keys)
        path = follow(sim, 1.25 * best / 1.34 + 3).xy[:, 0]
        assert len(sim.agents) == 0
        line = shapely.LineString([start, start, *path[np.isfinite(path[:, 0])]])
        assert line.length < 1.12 * best + 1
        assert free.buffer(1e-6).covers(line)


@pytest.mark.parametrize("origin", [0, 5e6])
def test_a_field_of_many_obstacles_is_crossed_without_sticking(new_sim, origin):
    sim, keys = stage(new_sim, False)
    rows = [{"count": 15, "step": [3.1, 0.2]}, {"count": 15, "step": [0.3, 3]}]
    sim.add_object(shape="box", size=[1.8, 1.4, 2], position=[origin, origin, 1], heading=25, repeat=rows)
    area = np.add(box(-6, 0, -2, 40), origin)
    sim.add_crowd(count=40, area=area, goal=[origin + 52, origin + 30], speed=1.34, then="leave", **keys)
    follow(sim, 70)
    assert len(sim.agents) == 0


def test_obstacles_that_come_and_go_change_the_route(new_sim):
    sim, keys = stage(new_sim, False, box(-1, -6, 21, 6))
    add_walker(sim, [0, 0], [20, 0], **keys)
    sim.run(1)
    add_wall(sim, 6, -1, 10)
    door = add_wall(sim, 14, 0, 12)
    assert np.ptp(follow(sim, 2).xy[15:], axis=0).max() < 0.05  # there is no way, so it waits
    sim.despawn(door)
    paths = follow(sim, 20)
    assert paths.clearance(shapely.box(5.85, -6, 6.15, 4)) > 0.19
    assert places(sim)[0] == pytest.approx([20, 0], abs=0.2)


def test_a_wall_that_is_moved_is_known_again_once_it_rests(sim):
    wall = add_wall(sim, 5, 20, 6)
    add_walker(sim, [0, 0], [0, -9])
    sim.step()
    sim.get(wall, ea.Transform).position = [5, 0, 1]
    sim.run(1.2)
    assert [sim.free_space.contains(shapely.Point(5, y)) for y in (0, 20)] == [False, True]


def test_a_row_of_small_things_with_no_way_between_is_known(sim):
    sim.set_walkable(box(-9, -9, 9, 9))
    sim.add_object(shape="cylinder", size=[0.3, 0.3, 1], position=[0, -3, 0.5], repeat={"count": 12, "step": [0, 0.5]})
    sim.add_object(shape="cylinder", size=[0.3, 0.3, 1], position=[4, -3, 0.5], repeat={"count": 4, "step": [0, 2]})
    sim.add_object(shape="box", size=[3, 3, 0.15], position=[-4, -3, 0.07])
    sim.add_object(shape="box", size=3, position=[-4, 3, 4])
    spots = [(0, -3), (4, -3), (-4, -3), (-4, 3)]
    assert shapely.contains_xy(sim.free_space, spots).tolist() == [False, True, True, True]


def test_a_mesh_file_is_walked_into_by_its_door(new_sim, tmp_path):
    outline = [(0, 0.6), (0, 3), (6, 3), (6, -3), (0, -3), (0, -0.6)]
    corners = "".join(f"v {x} {y} 0\nv {x} {y} 3\n" for x, y in outline)
    (tmp_path / "room.obj").write_text(corners + "".join(f"f {i} {i + 2} {i + 3} {i + 1}\n" for i in range(1, 11, 2)))
    sim, keys = stage(new_sim, False)
    sim.add_object(mesh=tmp_path / "room.obj", up="z")
    add_walker(sim, [9, 0], [4, 0], **keys)
    assert follow(sim, 20).clearance(shapely.LineString(outline)) > 0.19
    assert places(sim)[0] == pytest.approx([4, 0], abs=0.2)
