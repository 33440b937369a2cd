"""Pedestrian trajectories in the text format of PeTrack and the Juelich data archive: `id frame x y [z ...]`.

Nothing is guessed. The unit and frame rate come from the header or from the caller, and must agree.
"""

import math
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError

Unit: TypeAlias = Literal["m", "cm", "mm"]
_Setting = TypeVar("_Setting")

MAX_BYTES = 500_000_000
_PER_METRE: dict[Unit, int] = {"m": 1, "cm": 100, "mm": 1000}
_SHORTEST, _TALLEST = 1.0, 2.3  # metres

_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(?=N/A\b|NAME\?|(?:REF|DIV/0|VALUE|NUM)!)")  # a bad cell, not a comment
_COLUMN_NAMES = {
    "id": r"(?:pers|person|ped|pedestrian|agent|track)(?:id)?|id",
    "frame": r"fr|frames?(?:id|no|nr|number)?",
    **{axis: rf"(?:pos|position)?{axis}|{axis}pos" for axis in "xyz"},
}
_NEEDED = ("id", "frame", "x", "y")
_UNIT_NAMES: dict[Unit, str] = {
    "m": r"m|met(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "mm": r"mm|millimet(?:er|re)s?",
}
_LENGTH = rf"({'|'.join(_UNIT_NAMES.values())}|px|pixels?|ft|feet|inch|inches|dm|km)(?![\w/])"
_UNIT_SUFFIX = rf"(?:\s*[/(\[]\s*(?:in )?|_| in ){_LENGTH}[)\]]?"  # x/cm, x [cm], x_cm
_XY_UNITS = (rf"\b[xy]{_UNIT_SUFFIX}", rf"\bunits?\W+{_LENGTH}", rf"(?:coordinates|positions)\W+(?:are )?in {_LENGTH}")
_RATES = (
    r"(?:frame[ _-]?rate|\bfps\s*[:=])(?:\W*fps)?[^\w\n-]*(-?\d+(?:[.,]\d+)?)",
    r"(?<!\S)(\d+(?:[.,]\d+)?) ?fps(?!\S)",
)


@attrs.frozen(eq=False, kw_only=True)
class Trajectories:
    """Person `ids[i]` has rows `starts[i]` up to `starts[i + 1]`."""

    ids: NDArray[np.int64]  # (people,) as in the file, ascending
    starts: NDArray[np.int64]  # (people + 1,)
    time: NDArray[np.float64]  # (rows,) seconds: frame / frame_rate, ascending for each person
    xy: NDArray[np.float64]  # (rows, 2) metres
    heights: NDArray[np.float64]  # (people,) metres; NaN where z is absent or no body height
    unit: Unit
    frame_rate: float


def read_trajectories(path: Path, *, unit: Unit | None = None, frame_rate: float | None = None) -> Trajectories:
    """Read a file. `unit` and `frame_rate` are needed where its header does not state them."""
    try:
        table = _Table.from_text(read_text(path))
        rows = _sorted_rows(table)
        unit, frame_rate = _resolve_settings(table.header, unit, frame_rate)
        starts = np.append(np.unique(rows["id"], return_index=True)[1], len(rows))
        z_unit = next(iter(_stated_units(table.header, rf"\bz{_UNIT_SUFFIX}")), unit)
        z = _median_z(rows, starts) / _PER_METRE[z_unit]
        trajectories = Trajectories(
            ids=rows["id"][starts[:-1]].astype(np.int64),
            starts=starts,
            time=rows["frame"] / frame_rate,
            xy=np.stack([rows["x"], rows["y"]], axis=1) / _PER_METRE[unit],
            heights=np.where(_is_height(z), z, np.nan),
            unit=unit,
            frame_rate=frame_rate,
        )
        _check_speed(trajectories, z)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return trajectories


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"is larger than {MAX_BYTES // 10**6} MB; keep fewer frames or split it")
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path") from error


# The table


@attrs.frozen(kw_only=True)
class _Table:
    header: str  # everything above the rows and every comment among them, in lower case
    lines: list[str]  # from the first row on, with decimal points
    first_line: int
    delimiter: str | None  # None for any white space
    width: int
    blank_z: bool  # the first row leaves z empty, so others may
    columns: dict[str, int]

    @classmethod
    def from_text(cls, text: str) -> "_Table":
        text = _SPREADSHEET_ERROR.sub("", text)
        for line in islice(re.finditer(r"^[ \t]*[^#\s].*", text, re.MULTILINE), 1000):
            delimiter = _delimiter(line[0])
            cells = _cells(line[0], delimiter)
            if _is_row(cells):
                break
        else:
            raise InputError("has no rows of `id frame x y`; give a PeTrack text file, saved as UTF-8")
        above, body = text[: line.start()].lower(), text[line.start() :]
        columns = _columns(above, len(cells))
        if columns.get("z", 0) >= len(cells):
            columns.pop("z", None)
        return cls(
            header="\n".join([above, *re.findall(r"#.*", body)]).lower(),
            lines=_plain(body, delimiter).split("\n"),
            first_line=above.count("\n") + 1,
            delimiter=delimiter,
            width=len(cells),
            blank_z="z" in columns and not cells[columns["z"]],
            columns=columns,
        )

    def rows(self) -> np.ndarray:
        """A record for each row, with a float field for each of `columns`."""
        if max(self.columns.values()) >= self.width:
            raise InputError(f"line {self.first_line}: has too few columns; each row needs `id frame x y`")
        if (rows := self._parse(self.lines)) is not None:
            return rows
        low, high = 0, len(self.lines)
        while high - low > 1:  # NumPy names the bad row only in prose, and leaves comments uncounted
            middle = (low + high) // 2
            low, high = (low, middle) if self._parse(self.lines[low:middle]) is None else (middle, high)
        raise InputError(f"line {self.first_line + low}: {self._fault(self.lines[low])}")

    def line_of(self, row: int) -> int:
        numbers = (n for n, line in enumerate(self.lines, self.first_line) if line.partition("#")[0].strip())
        return next(islice(numbers, row, None))

    def _parse(self, lines: list[str]) -> np.ndarray | None:
        # Unused columns are fields too, so that a row with a cell missing cannot shift unnoticed.
        fields = [(f"unused {index}", "U1") for index in range(self.width)]
        for name, index in self.columns.items():
            fields[index] = (name, "f8")
        blanks = {self.columns["z"]: lambda cell: float(cell.strip() or "nan")} if self.blank_z else None
        try:
            return _load(lines, self.delimiter, dtype=np.dtype(fields), converters=blanks)
        except ValueError:
            return None

    def _fault(self, line: str) -> str:
        cells = _cells(line, self.delimiter)
        if len(cells) != self.width:
            return (
                f"{line.strip()[:40]!r} has {len(cells)} columns where line {self.first_line} "
                f"has {self.width}; mend it, or start it with # if it is not data"
            )
        for name, index in self.columns.items():
            if "," in cells[index] or not _NUMBER.fullmatch(cells[index]):
                return f"{name} is {cells[index][:40]!r}; write a plain number such as 1234.5, or delete the row"
        return f"{line.strip()[:40]!r} cannot be read; write plain numbers such as 1234.5, or delete the row"


def _delimiter(line: str) -> str | None:
    row = line.partition("#")[0]
    for delimiter in ";|":
        if delimiter in row:
            return delimiter
    # Between white space, a comma inside a number is a decimal comma.
    commas_separate = "," in row and (len(row.split()) < len(_NEEDED) or re.search(r',\s|\s,|","|,\S*,', row))
    return "," if commas_separate else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    return [cell.strip() for cell in _load([line], delimiter, dtype=object)]


def _load(lines: list[str], delimiter: str | None, **options: Any) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # about lines that hold no rows
        return np.asarray(np.loadtxt(lines, delimiter=delimiter, quotechar='"', ndmin=1, **options))


def _is_row(cells: list[str]) -> bool:
    """True of a damaged row too, which must not pass for a title."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells if cell]
    return sum(numeric) >= 3 or numeric[:2] == [True, True]


def _plain(body: str, delimiter: str | None) -> str:
    """Rows with decimal points, and with nothing left on a spreadsheet's empty rows."""
    if delimiter:
        body = re.sub(rf'\n[ \t"{delimiter}]+(?=[\n#]|\Z)', "\n", body)
    # Beside decimal points, a comma may group thousands; it is left to be refused.
    if "," not in body or re.search(r"^[^#\n]*\d\.\d", body, re.MULTILINE):
        return body
    return re.sub(r'"([-+]?\d*),(\d+)"', r"\1.\2", body) if delimiter == "," else body.replace(",", ".")


def _columns(above: str, width: int) -> dict[str, int]:
    """Where each column is: as the last line that names them says, or else in PeTrack's order."""
    for number, line in reversed(list(enumerate(above.split("\n"), 1))):
        line = re.sub(rf"^[#%/ ]*(?:[a-z ]+:)?|{_UNIT_SUFFIX}", "", line)
        line = re.sub(r"\b(pers|person|ped|pedestrian|agent|frame) (?=id\b|number\b)", r"\1", line)
        delimited = re.search(r"[;|,]", line) or line.count("\t") + 1 == width
        cells = re.split(r"[;|,\t]", line) if delimited else line.split()
        cells = [re.sub(r"[(\[].*|[^a-z0-9]", "", cell) for cell in cells]
        places = {
            name: [index for index, cell in enumerate(cells) if re.fullmatch(pattern, cell)]
            for name, pattern in _COLUMN_NAMES.items()
        }
        unclear = [name for name in _NEEDED if len(places[name]) != 1]
        if not unclear and (len(cells) == width or [0] in places.values()):
            return {name: found[0] for name, found in places.items() if found}
        # Names that PeTrack's order would contradict must not pass for prose.
        misplaced = any(places[name] not in ([], [index]) for index, name in enumerate(_NEEDED))
        named = len(cells) == width and (places["id"] or places["frame"]) and not any(map(str.isdigit, cells))
        if named and (misplaced or len(unclear) == 1):
            raise InputError(f"line {number}: needs exactly one column named {unclear[0]!r}; rename the columns")
    return {name: index for index, name in enumerate(_COLUMN_NAMES)}


# The rows


def _sorted_rows(table: _Table) -> np.ndarray:
    """Rows by id and frame, without exact repeats."""
    rows = table.rows()
    for name in _NEEDED:
        values, whole = rows[name], name in ("id", "frame")
        good = np.abs(values) < 2**53  # false of NaN too; from here on a float cannot tell ids apart
        if whole:
            good &= values == np.rint(values)
        if not good.all():
            row = int(good.argmin())
            raise InputError(
                f"line {table.line_of(row)}: {name} is {values[row]}; "
                f"write a {'whole ' * whole}number of at most 15 digits, or delete the row"
            )
    order = np.lexsort((rows["frame"], rows["id"]))
    rows = rows[order]
    repeated = (np.diff(rows["id"]) == 0) & (np.diff(rows["frame"]) == 0)
    if (clash := repeated & ((np.diff(rows["x"]) != 0) | (np.diff(rows["y"]) != 0))).any():
        row = int(clash.argmax())
        raise InputError(
            f"line {table.line_of(order[row + 1])}: id {rows['id'][row]:.0f} has another position in frame "
            f"{rows['frame'][row]:.0f} on line {table.line_of(order[row])}; delete one, or give it another id"
        )
    return rows[np.append(True, ~repeated)] if repeated.any() else rows


def _median_z(rows: np.ndarray, starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each person, in the file's unit and leaving out NaN."""
    if "z" not in (rows.dtype.names or ()):
        return np.full(len(starts) - 1, np.nan)
    z = rows["z"][np.lexsort((rows["z"], rows["id"]))]  # each person's NaNs come last
    known = np.add.reduceat(~np.isnan(z), starts[:-1]).clip(min=1)
    return np.asarray(z[starts[:-1] + (known - 1) // 2] / 2 + z[starts[:-1] + known // 2] / 2)


def _is_height(metres: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (metres >= _SHORTEST) & (metres <= _TALLEST)


def _check_speed(trajectories: Trajectories, z: NDArray[np.float64]) -> None:
    """Refuse what no crowd does. A slow crowd may be queueing, so slowness needs a second sign."""
    same_person = np.ones(len(trajectories.time) - 1, bool)
    same_person[trajectories.starts[1:-1] - 1] = False
    if not same_person.any():
        if len(same_person) >= 10:  # as when the first column numbers the rows
            raise InputError("no id appears in two frames; name every column in a header row")
        return
    steps = np.hypot(*np.diff(trajectories.xy, axis=0).T)[same_person]
    speed = np.quantile(steps / np.diff(trajectories.time)[same_person], 0.75)
    tiny_area = 0 < speed < 0.03 and np.ptp(trajectories.xy, axis=0).max() < 2
    tiny_people = 0 < speed < 0.3 and any(_is_height(z * factor).mean() > 0.9 for factor in (10, 100, 1000))
    if speed > 10 or (trajectories.unit != "m" and (tiny_area or tiny_people)):
        raise InputError(
            f"in {trajectories.unit} at {trajectories.frame_rate:g} frames a second, people would walk at "
            f"{speed:.3g} m/s; check `unit`, `frame_rate` and that the columns are `id frame x y`"
        )


# The header


def _resolve_settings(header: str, unit: Unit | None, frame_rate: float | None) -> tuple[Unit, float]:
    labelled, mentioned = (re.findall(pattern, header) for pattern in _RATES)
    rates = {float(rate.replace(",", ".")) for rate in labelled or mentioned}
    unit = _agreed("unit", unit, _stated_units(header, *_XY_UNITS))
    frame_rate = _agreed("frame_rate", frame_rate, rates)
    if unit is None or frame_rate is None:
        wanted = ['`unit` ("m", "cm" or "mm")'] * (unit is None) + ["`frame_rate` (frames a second)"] * (
            frame_rate is None
        )
        raise InputError(f"its header does not say how to read it; set {' and '.join(wanted)} in the world file")
    if unit not in _PER_METRE:
        raise InputError(f'`unit` is {unit!r}; choose "m", "cm" or "mm"')
    if not 0 < frame_rate < math.inf:
        raise InputError(f"`frame_rate` is {frame_rate:g}; give the frames a second, above zero")
    return unit, float(frame_rate)


def _stated_units(header: str, *patterns: str) -> set[Unit]:
    units: set[Unit] = set()
    for word in (word for pattern in patterns for word in re.findall(pattern, header)):
        unit = next((unit for unit, names in _UNIT_NAMES.items() if re.fullmatch(names, word)), None)
        if unit is None:
            raise InputError(f"its header gives positions in {word!r}; convert them to m, cm or mm")
        units.add(unit)
    return units


def _agreed(key: str, given: _Setting | None, stated: set[_Setting]) -> _Setting | None:
    says = " and ".join(sorted(map(str, stated)))
    if len(stated) > 1:
        raise InputError(f"its header gives the {key} as both {says}; correct the header")
    if stated and given is not None and given not in stated:
        raise InputError(f"`{key}` is {given} but the header says {says}; remove `{key}` or correct the header")
    return next(iter(stated), given)
