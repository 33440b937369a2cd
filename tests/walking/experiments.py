"""Corridors and a bottleneck, as experiments have them. `python -m tests.walking.experiments` prints the figures."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import shapely

import ecs_attention as ea
from ecs_attention.formats.trajectories import read_trajectories
from tests.walking.stages import Paths, box, follow, stage

# The recorded corridors: how to read the file, the axis along it, its width, the stretch measured, and the seconds.
CORRIDORS = {
    "traj_UNI_CORR_500_01.txt": ({"unit": "m"}, 0, 5.0, (15, 70), 1),
    "uo-050-180-180.txt": ({"unit": "cm", "frame_rate": 16}, 1, 1.8, (13.2, 50), 1),
    "bi_corr_400_b_03.txt": ({}, 0, 4.1, (20, 120), 2),
}
BOTTLENECK = "040_c_56_h-.txt"
_FUNNEL = [(-0.4, 0), (-0.25, -0.15), (-0.25, -1.1), (0.25, -1.1), (0.25, -0.15), (0.4, 0)]


def weidmann(density):
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def density_and_speed(paths, width, seconds, half_length=2.0, axis=0):
    """In the middle of a corridor. Speed is along it, over 0.4 s."""
    lag = round(0.4 / (paths.time[1] - paths.time[0]))
    along = paths.xy[..., axis]
    speed = abs(along[lag:] - along[:-lag]) / (paths.time[lag] - paths.time[0])
    during = (seconds[0] <= paths.time[:-lag]) & (paths.time[:-lag] <= seconds[1])
    inside = abs(along[:-lag][during]) < half_length
    return inside.sum(axis=1).mean() / (2 * half_length * width), np.nanmean(speed[during][inside])


def flow(paths, line=-0.5):
    """People a second across y = line, without the first and the last five."""
    is_past = paths.xy[..., 1] < line
    times = np.sort(paths.time[is_past.argmax(axis=0)[is_past.any(axis=0)]])[5:-5]
    return (len(times) - 1) / np.ptp(times)


def filled_corridor(new_sim, sight, density, width=3.0, **options):
    """RiMEA's test 4: measured in the middle, before the thinning at either end gets there."""
    sim, keys = stage(new_sim, sight, box(-20, 0, 60, width), **options)
    area, goal = box(-18, 0, 14, width), box(58, 0, 60, width)
    sim.add_crowd(count=round(density * 32 * width), area=area, goal=goal, **keys)
    return follow(sim, 10)


def fed_corridor(new_sim, sight, rate, width, ways, seconds=40, **options):
    """People enter at one end or at both, so many a second in all."""
    sim, keys = stage(new_sim, sight, box(-11, 0, 11, width), **options)
    for sign in (1, -1)[:ways]:
        source = {"rate": rate / ways, "area": box(-9 * sign, 0, -7 * sign, width)}
        sim.add_crowd(source=source, goal=box(6.5 * sign, 0, 11 * sign, width), **keys)
    return follow(sim, seconds)


def bottleneck(new_sim, sight, count=75, **options):
    """0.5 m wide, at the end of a corridor of 5.6 m (Wuppertal, 2018)."""
    walkable = shapely.union_all([shapely.box(-2.8, 0, 2.8, 8), shapely.Polygon(_FUNNEL), shapely.box(-2, -4, 2, -1.1)])
    sim, keys = stage(new_sim, sight, walkable, **options)
    sim.add_crowd(count=count, area=box(-2.8, 0.3, 2.8, 6), goal=box(-2, -4, 2, -3), then="leave", **keys)
    return follow(sim, 2 * count)


def recorded(data, name, **options):
    file = read_trajectories(data / "trajectories" / "juelich" / name, **options)
    time, ticks = np.unique(file.time, return_inverse=True)
    xy = np.full((len(time), len(file.ids), 2), np.nan)
    xy[ticks, np.repeat(np.arange(len(file.ids)), np.diff(file.starts))] = file.xy
    return Paths([], None, file.ids, time, xy, None)


def against_corridor(new_sim, sight, data, name, **options):
    """The density and speed that were recorded, and ours with the inflow corrected toward that density."""
    reading, axis, width, seconds, ways = CORRIDORS[name]
    density, speed = density_and_speed(recorded(data, name, **reading), width, seconds, axis=axis)
    rate = density * speed * width
    for _ in range(2):
        ours = density_and_speed(fed_corridor(new_sim, sight, rate, width, ways, **options), width, (12, 40))
        rate *= (density / ours[0]) ** 0.7
    return (density, speed), ours


def main():
    new_sim, seeds = partial(ea.Simulation, renderer="cpu"), range(3)
    data = os.environ.get("ECS_ATTENTION_DATA")
    for sight in (False, True):
        print("with real sight" if sight else "all-knowing")
        for wanted in (0.5, 1, 2, 3, 4):
            runs = [filled_corridor(new_sim, sight, wanted, seed=seed) for seed in seeds]
            density, speed = np.mean([density_and_speed(each, 3, (5, 10), 4) for each in runs], axis=0)
            print(f"  {density:.2f} /m2: {speed:.2f} m/s; Weidmann {weidmann(density):.2f}")
        ours = [round(float(flow(bottleneck(new_sim, sight, seed=seed))), 2) for seed in seeds]
        print(f"  bottleneck: {ours} /s", f"recorded {flow(recorded(Path(data), BOTTLENECK)):.2f}" if data else "")
        for name in CORRIDORS if data else ():
            runs = [against_corridor(new_sim, sight, Path(data), name, seed=seed) for seed in seeds]
            print(f"  {name}: (density, speed) recorded and ours", np.round(np.mean(runs, axis=0), 2).tolist())


if __name__ == "__main__":
    main()
