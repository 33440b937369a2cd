"""Crowds of attentive characters.

The names in `public.py` are imported when one is first used, so that the command line starts without Numba.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecs_attention.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        is_submodule = name.isidentifier() and find_spec(f"{__name__}.{name}")
        if is_submodule or not hasattr(public := import_module(f"{__name__}.public"), name):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return __getattr__("__all__")
