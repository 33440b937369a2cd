import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_attention.errors import InputError
from ecs_attention.formats import trajectories
from ecs_attention.formats.trajectories import read_trajectories

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "# framerate: 10 fps\n# id frame x/cm y/cm z/cm\n"
ROWS = "3 20 100.5 -50 170\n3 21 110.5 -50 180\n3 22 120.5 -50 172\n7 5 0 200 0\n7 6 0 212.5 0\n"
CLEAN = HEADER + ROWS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("trajectories") / "walk.txt"

    def read(text, **settings):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_trajectories(path, **settings)

    return read


def assert_clean(result):
    np.testing.assert_array_equal(result.ids, np.array([3, 7], np.int64), strict=True)
    np.testing.assert_array_equal(result.starts, np.array([0, 3, 5], np.int64), strict=True)
    assert result.time.tolist() == [2.0, 2.1, 2.2, 0.5, 0.6]
    assert result.xy.tolist() == [[1.005, -0.5], [1.105, -0.5], [1.205, -0.5], [0, 2], [0, 2.125]]
    np.testing.assert_array_equal(result.heights, [1.72, np.nan])
    assert (result.unit, result.frame_rate) == ("cm", 10)


def table(names, delimiter, order=range(5), cell="{}"):
    rows = [delimiter.join(cell.format(row.split()[i]) for i in order) for row in ROWS.splitlines()]
    return "\n".join(["# framerate: 10", names, *rows])


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "padded": CLEAN.replace(" ", "   ").replace("\n", " \n  "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "latin-1 comment": "# Jülich\n".encode("latin-1") + CLEAN.encode(),
    "upper case": CLEAN.upper(),
    "blank rows and comments": CLEAN.replace("\n", "\n\n \n# note, v1.2\n"),
    "title": "Corridor run 3, 2024\n\n" + CLEAN,
    "prose": "# x and y are floor\n# frame rate is 10 fps\n# unit: cm\n" + ROWS,
    "jupedsim": "#framerate: 10.00\n#X,Y,Z: the agents coordinates (in cm)\n#ID\tFR\tX\tY\tZ\n" + ROWS,
    "commas": table("id,frame,x [cm],y [cm],z [cm]", ","),
    "commas and spaces": table("Person ID, Frame, X (cm), Y (cm), Z (cm)", ", "),
    "semicolons": table("id;frame;x_cm;y_cm;z_cm", ";").replace(".", ",") + "\n;;;;\n;;;;",
    "decimal commas": CLEAN.replace(".", ","),
    "quoted": table('"id","frame","x/cm","y/cm","z/cm"', ",", cell='"{}"').replace(".", ","),
    "other order": table("y/cm frame z/cm id x/cm", " ", order=[3, 1, 4, 0, 2]),
    "row numbers": table("\tid\tframe\tx/cm\ty/cm\tz/cm", "\t", order=[1, 0, 1, 2, 3, 4]),
    "text column": HEADER + ROWS.replace("\n", " adult\n"),
    "trailing delimiter": HEADER + ROWS.replace(" ", ";").replace("\n", ";\n"),
    "repeated row": CLEAN + "3 21 110.5 -50 180\n",
    "z in metres": CLEAN.replace("z/cm", "z/m").replace(" 17", " 1.7").replace(" 18", " 1.8"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_people_save(read, form):
    assert_clean(read(FORMS[form]))


@given(st.permutations(ROWS.splitlines()))
def test_row_order_does_not_matter(read, rows):
    assert_clean(read(HEADER + "\n".join(rows)))


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text('019 \t\n,;.#"-enx\0', max_size=4))
def test_any_edit_reads_or_gives_one_line(read, start, length, insert):
    try:
        result = read(CLEAN[:start] + insert + CLEAN[start + length :])
    except InputError as error:
        result = str(error)
    assert "\n" not in result if isinstance(result, str) else np.isfinite(result.xy).all()


def test_settings_fill_in_or_agree(read):
    assert_clean(read(ROWS, unit="cm", frame_rate=10))
    assert_clean(read(CLEAN, unit="cm", frame_rate=10))


def test_heights_need_z(read):
    assert np.isnan(read(HEADER + "1 0 5 5\n").heights).all()
    assert read(HEADER + "1 0 5 5 nan\n1 1 5 5 160\n1 2 5 5 170\n").heights.tolist() == [1.65]
    assert read(HEADER + "1,0,5,5,\n1,1,5,5,160\n").heights.tolist() == [1.6]


def test_a_standing_crowd_is_no_wrong_unit(read):
    assert len(read(HEADER + "1 0 0 0 170\n1 1 0.1 0 170\n2 0 300 0 170\n2 1 300.1 0 170\n").ids) == 2


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "no rows"),
        (HEADER, {}, "no rows"),
        (CLEAN.encode("utf-16"), {}, "UTF-8"),
        (ROWS, {}, '`unit` ("m", "cm" or "mm") and `frame_rate`'),
        (ROWS, {"unit": "cm"}, "set `frame_rate`"),
        (ROWS, {"unit": "cm", "frame_rate": 0}, "above zero"),
        (CLEAN, {"unit": "m"}, "`unit` is m but the header says cm"),
        (CLEAN, {"frame_rate": 25}, "`frame_rate` is 25 but the header says 10"),
        (CLEAN + "# framerate: 25\n", {}, "both 10.0 and 25.0"),
        (CLEAN.replace("/cm", "/px"), {"unit": "cm"}, "'px'"),
        (ROWS, {"unit": "m", "frame_rate": 10}, "m/s; check `unit`"),
        ("1 0 1 1\n1 1 1.1 1\n", {"unit": "cm", "frame_rate": 10}, "0.01 m/s"),
        ("1 0 0 0 170\n1 1 10 0 170\n", {"unit": "mm", "frame_rate": 10}, "0.1 m/s"),
        (CLEAN + "\n# note\n7 7 nan 0 0\n", {}, "line 10: x is nan"),
        (CLEAN + "\n7 7 0 lost 0\n7 8 0 0 0\n", {}, "line 9: y is 'lost'"),
        (HEADER + "three 19 90 -50 170\n" + ROWS, {}, "line 3: id is 'three'"),
        (HEADER + "3 19\n" + ROWS, {}, "line 3: has too few columns"),
        (CLEAN + "7\t7\t\t225\t0\n", {}, "line 8: '7\\t7\\t\\t225\\t0' has 4 columns where line 3 has 5"),
        (CLEAN + "7 7 1,234 0 0\n", {}, "line 8: x is '1,234'"),
        (CLEAN + "#REF! 7 0 0 0\n", {}, "line 8: id is 'REF!'"),
        (HEADER + "".join(f"{row} 1 {row} 0 0 170\n" for row in range(20)), {}, "no id appears in two"),
        (CLEAN + "7 7.5 0 0 0\n", {}, "line 8: frame is 7.5"),
        (CLEAN + "3 21 0 0 0\n", {}, "line 8: id 3 has another position in frame 21 on line 4"),
        (CLEAN.replace("id frame", "id time"), {}, "line 2: needs exactly one column named 'frame'"),
        ("frame who east north up\n" + ROWS, {}, "line 1: needs exactly one column named 'id'"),
    ],
)
def test_faults_are_named(read, text, settings, message):
    with pytest.raises(InputError, match=rf"^.*walk\.txt: .*{re.escape(message)}.*\Z"):
        read(text, **settings)


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.txt: cannot be read"):
        read_trajectories(tmp_path / "absent.txt")
    monkeypatch.setattr(trajectories, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("name", "settings", "people", "rows", "frames"),
    [
        ("040_c_56_h-.txt", {}, 75, 63_110, (0, 1656)),
        ("bi_corr_400_b_03.txt", {}, 480, 120_790, (94, 3340)),
        ("traj_UNI_CORR_500_01.txt", {"unit": "m"}, 148, 25_536, (98, 1986)),
        ("uo-050-180-180.txt", {"unit": "cm", "frame_rate": 16}, 61, 9_712, None),
        ("corner/traj.txt", {"unit": "m"}, 137, 18_704, None),
    ],
)
def test_published_experiments(data, name, settings, people, rows, frames):
    path = data / "trajectories/juelich" / name
    result = read_trajectories(path, **settings)
    assert (len(result.ids), len(result.time)) == (people, rows)
    assert 1.6 < np.nanmedian(result.heights) < 1.8
    if frames:
        assert (result.time.min() * 25, result.time.max() * 25) == pytest.approx(frames)
    for wrong in {"m", "cm", "mm"} - {result.unit}:
        with pytest.raises(InputError, match="`unit`"):
            read_trajectories(path, unit=wrong, frame_rate=result.frame_rate)
