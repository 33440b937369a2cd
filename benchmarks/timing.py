"""Timing that is fair to both sides of a ratio."""

import platform
from pathlib import Path
from statistics import median
from time import perf_counter


def interleaved(contenders, rounds):
    """The median seconds of each callable. They take turns, so a slow spell of the machine hits them all."""
    seconds = {name: [] for name in contenders}
    for round_number in range(rounds + 1):
        for name, contender in contenders.items():
            started = perf_counter()
            contender()
            if round_number:  # the first round warms caches and compiles
                seconds[name].append(perf_counter() - started)
    return {name: median(each) for name, each in seconds.items()}


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(":")[1].strip() for line in lines if "model name" in line), platform.processor())
