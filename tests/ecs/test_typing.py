"""mypy finds a user's mistakes, and nothing else."""

import re
from pathlib import Path

from mypy import api

PROGRAM = """
from dataclasses import dataclass
from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import ecs_attention as ea

@ea.component
class Alarm(ea.Component):
    level: ea.Float = ea.column(default=0.0)
    count: ea.Int = ea.column()

@dataclass
class Label:
    text: str

class Calm(ea.System, after=ea.GazeSystem, every=0.5):
    def update(self, sim: ea.Simulation, dt: float) -> None:
        assert_type(sim[Alarm.level], NDArray[np.float64])
        assert_type(sim[Alarm.count], NDArray[np.int64])
        assert_type(sim.get(1, Alarm).level, float)
        assert_type(sim.each(Alarm, Label), list[tuple[int, Alarm, Label]])
        assert_type(sim.system(Calm), Calm)
        sim[Alarm.level][sim.rows(Alarm, ea.Gaze)] *= 0.5**dt
        sim[Alarm.levle]  # mistake
        sim["level"]  # mistake
        sim.get(1, Alarm).levle = 1.0  # mistake
        sim.get(1, Alarm).level = "high"  # mistake
        sim.get(1, Alarm).count = 1.5  # mistake
        sim.rows(Label)  # mistake
        sim.add_system(Calm)  # mistake
        sim.add_system(Calm(), after=Calm())  # mistake
        sim.add_system(Calm(), after=Alarm)  # mistake
        sim.look_at(1, "poster", style="leer")  # mistake
        sim.memory(1).recall(2).uncertainty  # mistake

    @ea.on("blink")  # mistake
    def no_events(self, sim: ea.Simulation) -> None: ...

class NoStep(ea.System):
    def update(self, sim: ea.Simulation) -> None: ...  # mistake

class Late(ea.System, afte=ea.GazeSystem): ...  # mistake

Alarm(level=1, count=2)
Alarm(levle=1.0)  # mistake
Alarm(level="high")  # mistake
ea.RuleSet(decay="linear")  # mistake
ea.Simulaton()  # mistake
"""


def test_mypy_reports_every_mistake_and_no_more(tmp_path, monkeypatch):
    (tmp_path / "program.py").write_text(PROGRAM)
    monkeypatch.chdir(Path(__file__).parents[2])
    report, _, _ = api.run(["--strict", str(tmp_path / "program.py")])
    reported = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    assert reported == {number for number, line in enumerate(PROGRAM.split("\n"), 1) if "# mistake" in line}, report
