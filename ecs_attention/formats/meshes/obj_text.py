"""The line syntax that OBJ and MTL files share."""

import io
import re
from collections.abc import Iterator

NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


def statements(content: bytes) -> Iterator[tuple[int, str, str]]:
    """Line number, lower-case keyword and the rest, of each line that is not blank or a comment."""
    continued = ""
    for number, raw in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace"), 1):
        line = (continued + raw).strip()
        if not line or line[0] == "#":
            continued = ""
        elif line[-1] == "\\":
            continued = line[:-1] + " "
        else:
            continued = ""
            keyword, *rest = line.split(None, 1)
            yield number, keyword.lower(), rest[0] if rest else ""


def words(rest: str) -> list[str]:
    """The values before any comment. Not for names, which may contain a `#`."""
    return rest.partition("#")[0].split()


def is_number(word: str) -> bool:
    return re.fullmatch(NUMBER, word) is not None
