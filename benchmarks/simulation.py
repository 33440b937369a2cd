"""The whole simulation, recording included, against only the rendering and saliency of as many snapshots by MuJoCo
and OpenCV: `python benchmarks/simulation.py`."""

import argparse
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from rendering import MujocoViews
from saliency import opencv_saliency
from timing import interleaved, processor

import ecs_attention as ea


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="plaza")
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--quality", default="full")
    parser.add_argument("--rounds", type=int, default=9, help="each simulates one second")
    options = parser.parse_args()

    with ExitStack() as closing:
        sim = closing.enter_context(
            ea.Simulation.from_world(options.world, agents=options.agents, quality=options.quality)
        )
        sim.run(2)
        views, peer = sim.look(sim.agents[:100]), MujocoViews(sim, closing)
        recorder = closing.enter_context(ea.Recorder(sim, closing.enter_context(TemporaryDirectory())))
        seconds = interleaved(
            {"peers": lambda: [opencv_saliency(image) for image in peer.render(views)[0]], "ours": lambda: sim.run(1)},
            options.rounds,
        )
        recorder.close()

    info = recorder.info
    each_second = info["snapshots"] / info["seconds"]
    ours, peers = seconds["ours"] / each_second, seconds["peers"] / len(views)
    print(f"{processor()}, {info['threads']} threads; {info['device']} at {info['image_size']} pixels")
    print(f"{options.world}: {info['agents']:,} people, {info['triangles']:,} triangles", end=", ")
    print(f"{each_second / info['agents']:.2f} snapshots per agent-second")
    factor = 1 / seconds["ours"]
    print(f"MuJoCo and OpenCV {peers * 1e3:7.3f} ms a snapshot")
    print(f"the simulation    {ours * 1e3:7.3f} ms a snapshot {peers / ours:6.1f} x, {factor:.2f} x real time")


if __name__ == "__main__":
    main()
