"""The headline measures of a run folder. Tables are read a piece at a time."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ecs_attention.formats.run_tables import table_path

_TOP = 10
_AT_NOTHING = pa.array(["rest", "path", "aversion", "phone"])


def summarise(folder: Path) -> dict[str, Any]:
    """A look is a fixation on something, other than at rest, on the path or a phone, or away from a stranger."""
    info = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    entities = pq.read_table(table_path(folder, "entities"))
    ids = entities["entity"].to_numpy()
    looks, dwell, fixations = np.zeros(len(ids), int), np.zeros(len(ids)), 0
    for batch in pq.ParquetFile(table_path(folder, "fixations")).iter_batches(columns=["target", "duration", "reason"]):
        fixations += len(batch)
        drawn = batch.filter(
            pc.and_(pc.invert(pc.is_in(batch["reason"], _AT_NOTHING)), pc.is_in(batch["target"], entities["entity"]))
        )
        places = np.searchsorted(ids, drawn["target"].to_numpy())
        looks += np.bincount(places, minlength=len(ids))
        dwell += np.bincount(places, drawn["duration"].to_numpy(), len(ids))
    events: Counter[str] = Counter()
    for batch in pq.ParquetFile(table_path(folder, "events")).iter_batches(columns=["kind"]):
        events.update({each["values"]: each["counts"] for each in pc.value_counts(batch["kind"]).to_pylist()})

    measured = entities.append_column("looks", [looks]).append_column("seconds", [dwell]).filter(looks > 0)
    by_type = measured.group_by("type", use_threads=False).aggregate([("looks", "sum"), ("seconds", "sum")])
    by_type = by_type.rename_columns({"looks_sum": "looks", "seconds_sum": "seconds"})
    agent_seconds, wall = info["agent_seconds"], info["timings"]["wall"]

    def each_second(count: int) -> float:
        return count / agent_seconds if agent_seconds else 0.0

    return {
        "out": str(folder),
        **{key: value for key, value in info.items() if key not in ("format", "world", "versions")},
        "world": info["world"].get("file"),
        "real_time_factor": info["seconds"] / wall,
        "snapshots_per_agent_second": each_second(info["snapshots"]),
        "fixations": fixations,
        "fixations_per_agent_second": each_second(fixations),
        "blinks_per_agent_minute": 60 * each_second(events["blink"]),
        "looks": int(looks.sum()),
        "events": dict(sorted(events.items())),
        "most_looked_at": _top(measured.drop_columns("is_agent")),
        "most_looked_at_types": _top(by_type),
    }


def _top(table: Any) -> list[dict[str, Any]]:
    return list(table.sort_by([("looks", "descending")]).slice(0, _TOP).to_pylist())
