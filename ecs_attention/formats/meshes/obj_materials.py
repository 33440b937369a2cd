"""MTL libraries. trimesh reads only a file's first, and loses textures that have options or are missing."""

from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from ecs_attention.errors import InputError
from ecs_attention.formats.meshes.files import decode_texture, linked_path, read_linked
from ecs_attention.formats.meshes.obj_text import is_number, statements, words
from ecs_attention.formats.meshes.surfaces import BLEND_CUTOFF, BLEND_NOTE
from ecs_attention.scene.mesh import Material

_WORD_OPTIONS = {"-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type"}
_NUMBER_OPTIONS = {"-bm", "-boost", "-mm", "-o", "-s", "-t", "-texres"}


@attrs.frozen
class Mapping:
    """How a texture lies on a mesh, with v upward as in the file."""

    scale: tuple[float, ...] = (1.0, 1.0)
    offset: tuple[float, ...] = (0.0, 0.0)
    clamp: bool = False


@attrs.frozen(eq=False)
class Finish:
    """A material, and the parts of it that go into a surface's corners."""

    material: Material = attrs.field(default=Material(double_sided=True))
    colour: tuple[float, ...] | None = None  # RGBA; None where the file gives none
    mapping: Mapping | None = None  # None without textures


class ObjMaterials:
    def __init__(self, folder: Path, libraries: list[str], notes: set[str]) -> None:
        self._notes = notes
        self._definitions: dict[str, tuple[Path, dict[str, str]]] = {}
        self._finishes: dict[str, Finish] = {}
        self._images: dict[Path | None, NDArray[np.uint8]] = {}
        self._library_missing = False
        for line in dict.fromkeys(libraries):
            # One name with spaces, or several names.
            for link in [line] if linked_path(folder, line) else line.split():
                self._read_library(folder, link.strip('"'))

    def finish(self, name: str | None) -> Finish:
        if name not in self._definitions:
            if name and not self._library_missing:
                self._notes.add(f"material {name!r} is not defined, so it is grey; add it to the .mtl file")
            return Finish()
        if name not in self._finishes:
            try:
                self._finishes[name] = self._convert(*self._definitions[name])
            except InputError as error:
                raise InputError(f"material {name!r} {error}") from error
        return self._finishes[name]

    def _read_library(self, folder: Path, link: str) -> None:
        path = linked_path(folder, link)
        if path is None:
            self._notes.add(f"{link!r} is missing, so its materials are grey; copy it into {folder}")
            self._library_missing = True
            return
        settings: dict[str, str] = {}
        for _, keyword, rest in statements(read_linked(folder, link)):
            if keyword == "newmtl":
                settings = {}
                self._definitions[rest] = (path.parent, settings)
            else:
                settings[keyword] = rest

    def _convert(self, folder: Path, settings: dict[str, str]) -> Finish:
        texture, mapping = self._texture(folder, settings.get("map_kd"))
        glow, glow_mapping = self._texture(folder, settings.get("map_ke"))
        if mapping and glow_mapping and mapping != glow_mapping:
            raise InputError("maps map_Ke and map_Kd differently; give them the same options")
        mapping = mapping or glow_mapping
        alpha = _rgb(settings, "d", default=1 - _rgb(settings, "tr", default=0)[0])[0]
        if alpha < 1:
            self._notes.add(BLEND_NOTE)
        masked = "map_d" in settings
        if masked and _split_map(settings["map_d"])[0] != _split_map(settings.get("map_kd", ""))[0]:
            self._notes.add("a separate map_d image is ignored; put the mask in the alpha channel of map_Kd")
        clamp = mapping is not None and mapping.clamp
        material = Material(
            texture=texture,
            emissive=_rgb(settings, "ke", default=0) if glow is None else _texture_tint(settings, "ke"),
            emissive_texture=glow,
            cutoff=BLEND_CUTOFF if masked or alpha < 1 else 0.0,
            clamp=(clamp, clamp),
            double_sided=True,
        )
        if texture is None and "kd" not in settings and alpha == 1:
            return Finish(material, None, mapping)
        colour = _rgb(settings, "kd", default=1) if texture is None else _texture_tint(settings, "kd")
        return Finish(material, (*colour, alpha), mapping)

    def _texture(self, folder: Path, line: str | None) -> tuple[NDArray[np.uint8] | None, Mapping | None]:
        if not line:
            return None, None
        link, mapping = _split_map(line)
        path = linked_path(folder, link)
        if path not in self._images:
            self._images[path] = decode_texture(read_linked(folder, link), link)
        return self._images[path], mapping


def _rgb(settings: dict[str, str], keyword: str, *, default: float) -> tuple[float, float, float]:
    values = words(settings.get(keyword, str(default)))
    if len(values) not in (1, 3, 4) or not all(map(is_number, values)):
        raise InputError(f"has {keyword} {settings[keyword]!r:.60}; write one or three numbers such as 0.5")
    red, green, blue = np.clip(np.resize(np.array(values, float), 3), 0, 1).tolist()
    return red, green, blue


def _texture_tint(settings: dict[str, str], keyword: str) -> tuple[float, float, float]:
    # Maya writes black for a colour that a texture replaces.
    tint = _rgb(settings, keyword, default=1)
    return tint if any(tint) else (1.0, 1.0, 1.0)


def _split_map(line: str) -> tuple[str, Mapping]:
    """The file name and options of a line such as `-s 2 2 1 brick wall.png`."""
    rest = line.split()
    options: dict[str, list[str]] = {}
    while len(rest) > 2 and rest[0] in _WORD_OPTIONS | _NUMBER_OPTIONS:
        option = rest.pop(0)
        options[option] = [rest.pop(0)]
        while option in _NUMBER_OPTIONS and len(rest) > 1 and is_number(rest[0]):
            options[option].append(rest.pop(0))
    return " ".join(rest).strip('"'), Mapping(
        scale=(*map(float, options.get("-s", [])), 1.0, 1.0)[:2],
        offset=(*map(float, options.get("-o", [])), 0.0, 0.0)[:2],
        clamp=options.get("-clamp") == ["on"],
    )
