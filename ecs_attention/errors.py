"""What the package raises and warns of when its input is at fault."""

import sysconfig
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message is one line: the file, the place in it, what is wrong and how to mend it."""


class TickError(RuntimeError):
    """A system raised; the message names it, and `__cause__` is what it raised. The rest of the tick has run."""


class InputWarning(UserWarning):
    """Input that was used, but not exactly as it asked."""


def is_library_file(name: str) -> bool:
    """Whether a source file is Python's, this package's or an installed library's, as against the user's own."""
    path, homes = Path(name), (Path(__file__).parent, Path(sysconfig.get_path("stdlib")))
    is_installed = any(part in ("site-packages", "dist-packages") for part in path.parts)
    return name.startswith("<frozen") or is_installed or any(map(path.is_relative_to, homes))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else a list of them."""
    choices = sorted(known)
    lowered = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), lowered, n=1):
        return f"did you mean {lowered[close[0]]!r}?"
    if not choices:
        return "there are none"
    return f"choose from {', '.join(choices[:30])}{', ...' if len(choices) > 30 else ''}"
