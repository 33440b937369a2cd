"""The whole simulation on each renderer, by the number of threads: `python benchmarks/threads.py --threads 1 2 4`."""

import argparse
from contextlib import ExitStack
from functools import partial

from timing import interleaved, processor

import ecs_attention as ea


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="plaza")
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5, help="each simulates one second")
    options = parser.parse_args()
    for threads in options.threads:
        with ExitStack() as closing:
            opened = partial(ea.Simulation.from_world, options.world, agents=options.agents, threads=threads)
            sims = {name: closing.enter_context(opened(renderer=name)) for name in ("cpu", "gl")}
            seconds = interleaved({name: partial(sim.run, 1) for name, sim in sims.items()}, options.rounds)
            factors = ", ".join(f"{name} {1 / each:.2f}" for name, each in seconds.items())
            print(
                f"{threads:3} threads: {factors} x real time ({processor()}; {sims['gl'].renderer.device})", flush=True
            )


if __name__ == "__main__":
    main()
