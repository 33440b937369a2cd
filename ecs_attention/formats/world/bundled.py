"""The worlds that come with the package."""

import shutil
import tomllib
from os import PathLike
from pathlib import Path

from ecs_attention.errors import InputError, suggestion

_PACKAGE = Path(__file__).parents[2]


def bundled_worlds() -> dict[str, Path]:
    # Inside the package once it is installed, and beside it in a checkout.
    folder = _PACKAGE / "worlds" if (_PACKAGE / "worlds").is_dir() else _PACKAGE.parent / "worlds"
    return {file.stem: file for file in sorted(folder.glob("*.toml"))}


def description(path: Path) -> str:
    return str(tomllib.loads(path.read_text(encoding="utf-8"))["description"])


def find_world(world: str | PathLike[str]) -> Path:
    """A file if there is one, or else the bundled world of that name."""
    path, bundled = Path(world).expanduser(), bundled_worlds()
    if path.is_file():
        return path
    if str(world).lower() in bundled:
        return bundled[str(world).lower()]
    if path.suffix or len(path.parts) > 1 or path.exists():
        raise InputError(
            f"{path}: there is no such file; give the path of a world file, or one of {', '.join(bundled)}"
        )
    raise InputError(f"there is no world {str(world)!r}: {suggestion(str(world), bundled)}")


def copy_world(name: str, folder: Path) -> Path:
    """Copy a bundled world and the textures it uses into a folder. Nothing is overwritten."""
    bundled = bundled_worlds()
    if name.lower() not in bundled:
        raise InputError(f"there is no bundled world {name!r}: {suggestion(name, bundled)}")
    source = bundled[name.lower()]
    text = source.read_text(encoding="utf-8")
    textures = [file for file in sorted((source.parent / "textures").iterdir()) if f'"textures/{file.name}"' in text]
    copies = {folder / file.relative_to(source.parent): file for file in (source, *textures)}
    for target, file in copies.items():
        if target.exists() and (file == source or target.read_bytes() != file.read_bytes()):
            raise InputError(f"{target}: already exists; move it away or choose another folder")
    for target, file in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return folder / source.name
