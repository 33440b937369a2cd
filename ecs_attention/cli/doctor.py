"""`ecs-attention doctor`."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from llvmlite import binding

from ecs_attention.cli.progress import compile_notice
from ecs_attention.compiled.kernel import cache_folder
from ecs_attention.compiled.threads import default_threads
from ecs_attention.models.vision.gl_context import NoGLError, gl_device, is_software
from ecs_attention.simulation import Simulation
from ecs_attention.systems.vision import RendererName, automatic_renderer


def findings() -> Iterator[tuple[str, str]]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("ecs-attention", "numba", "numpy", "esper", "pyglet"))
    yield "Versions", f"Python {platform.python_version()}, {libraries}"
    features = binding.get_host_cpu_features()
    vectors = next((name for name in ("avx512f", "avx2", "neon", "sse2") if features.get(name)), "unknown")
    yield "Threads", f"{default_threads()} (set with --threads or NUMBA_NUM_THREADS); vector unit: {vectors}"
    if (folder := cache_folder()) is None:
        yield "Cache", "not writable, so every start compiles; set NUMBA_CACHE_DIR to a folder you can write to"
    else:
        size = sum(file.stat().st_size for file in folder.rglob("*.nbc")) / 1e6
        yield "Cache", f"{folder}: {size:.0f} MB of compiled code, safe to delete"
    yield "CPU", _trial("cpu")
    try:
        device = gl_device()
        yield "GL", f"{_trial('gl')} on {device}, {'in software' if is_software(device) else 'a GPU'}"
    except NoGLError as error:
        yield "GL", str(error)
    yield "Auto", f"takes the {automatic_renderer()} renderer"


def _trial(renderer: RendererName) -> str:
    with compile_notice(), Simulation(renderer=renderer) as sim:
        box = sim.add_object(shape="box", position=[3, 0, 1.6])
        fovea = sim.look(sim.add_crowd(count=1, position=[0, 0], heading=0)).fovea[0]
    is_right = fovea[len(fovea) // 2, len(fovea) // 2] == box and fovea[0, 0] == 0
    return "draws a test view correctly" if is_right else "DRAWS A TEST VIEW WRONGLY"
