"""Walking alone, against JuPedSim's collision-free speed model on the same floor, with the same people and goals:
`python benchmarks/walking.py`. Both run on one thread. Ours are all-knowing, as JuPedSim's are."""

import argparse
import math

import jupedsim as jps
import numpy as np
import shapely
from timing import interleaved, processor

import ecs_attention as ea

NOT_WALKING = (
    *(ea.VisionSystem, ea.SaliencySystem, ea.MemorySystem, ea.AttentionSystem),
    *(ea.GazeSystem, ea.BlinkSystem, ea.CuriositySystem),
)
RUN_OUT = 30  # metres beyond the crowd, so that nobody leaves while it is timed
PILLARS_EVERY = 12


def hall(agents, density, pillars):
    """A square crowd with an exit along each end, and the walkable area."""
    half = math.sqrt(agents / density) / 2
    walkable = shapely.box(-half - RUN_OUT, -half, half + RUN_OUT, half)
    if pillars:
        steps = np.arange(-half + PILLARS_EVERY / 2, half - 2, PILLARS_EVERY)
        walkable -= shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x in steps for y in steps])
    exits = [shapely.box(end * (half + RUN_OUT - 1), -half, end * (half + RUN_OUT), half) for end in (1, -1)]
    return shapely.box(-half, -half, half, half), exits, walkable


def contenders(agents, density, ways, pillars):
    area, exits, walkable = hall(agents, density, pillars)
    ours = ea.Simulation(renderer="cpu", threads=1)
    for system in NOT_WALKING:
        ours.remove_system(system)
    ours.set_walkable(walkable)
    theirs = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=walkable, dt=0.01)
    for goal in exits[:ways]:
        crowd = ours.add_crowd(
            count=agents // ways, area=area.exterior.coords[:], goal=goal, then="leave", awareness={"all_knowing": True}
        )
        stage = theirs.add_exit_stage(goal)
        journey, rows = theirs.add_journey(jps.JourneyDescription([stage])), ours.rows_of(crowd)
        for (x, y, _), speed in zip(ours[ea.Transform.position][rows], ours[ea.Walker.speed][rows], strict=True):
            theirs.add_agent(
                jps.CollisionFreeSpeedModelAgentParameters(
                    journey_id=journey, stage_id=stage, position=(x, y), desired_speed=speed, radius=0.2
                )
            )
    return ours, theirs


def compare(agents, density, ways, pillars, rounds):
    ours, theirs = contenders(agents, density, ways, pillars)
    with ours:
        seconds = interleaved({"ours": lambda: ours.run(1), "theirs": lambda: theirs.iterate(100)}, rounds)
        assert len(ours.agents) == theirs.agent_count() == agents // ways * ways
    scene = ("one way", "two ways")[ways - 1] + (", pillars" if pillars else "")
    mine, peer = seconds["ours"] * 1e3, seconds["theirs"] * 1e3
    print(f"{agents:7,} {density:7.2f}  {scene:18} {peer:9.1f} {mine:9.1f} {peer / mine:6.1f} x", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--density", type=float, nargs="+", default=[0.25, 1.0], help="people to the square metre")
    parser.add_argument("--rounds", type=int, default=5, help="each simulates one second; at most 12")
    parser.add_argument("--pillars", action="store_true", help="two-way flow among pillars too, which takes minutes")
    options = parser.parse_args()
    print(f"{processor()}; JuPedSim {jps.__version__}; milliseconds for each simulated second")
    print(f"{'people':>7} {'density':>7}  {'':18} {'JuPedSim':>9} {'ours':>9}")
    for agents in options.agents:
        for density in options.density:
            for ways, pillars in ((1, False), (2, True))[: 1 + options.pillars]:
                compare(agents, density, ways, pillars, options.rounds)


if __name__ == "__main__":
    main()
