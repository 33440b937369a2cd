"""Finding the source of a user's function, and what it uses from around it."""

import ast
import contextlib
import inspect
import linecache
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

_Node = ast.FunctionDef | ast.Lambda


class Source(NamedTuple):
    text: str  # a def without its decorators, or a lambda
    uses: dict[str, Any]  # by the names it knows them by


def source_of(function: FunctionType) -> Source | None:
    """None for a function that was typed at a prompt, or made by `exec`."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if not (nodes := [node for node in _functions_in(text) if _is_of(node, code)]):
        return None
    node = min(nodes, key=lambda each: len(ast.unparse(each)))
    uses = _uses(node, function)
    if isinstance(node, ast.Lambda):
        return Source(ast.unparse(node), uses)
    lines = text.split("\n")[node.lineno - 1 : node.end_lineno]
    return Source(textwrap.dedent("\n".join(lines)), uses)


@lru_cache(maxsize=16)  # Hypothesis prints every failure that it meets while shrinking
def _functions_in(text: str) -> list[_Node]:
    try:
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, _Node)]
    except SyntaxError:
        return []


def _is_of(node: _Node, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    if (code.co_name, code.co_firstlineno) != ("<lambda>", node.lineno):
        return False
    # A line may hold several lambdas.
    start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    spans = [(line or 0, column or 0) for line, _, column, last in code.co_positions() if last]
    return all(start <= span <= end for span in spans)


def _uses(node: _Node, function: FunctionType) -> dict[str, Any]:
    around = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            around[name] = cell.cell_contents
    # A default was worked out long ago, from names that may be gone.
    parameters = inspect.signature(function).parameters.values()
    defaults = [each.default for each in parameters if each.default is not each.empty]
    written = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    around |= {each.id: value for each, value in zip(written, defaults, strict=False) if isinstance(each, ast.Name)}

    heading = [node.args, *([node.returns] if isinstance(node, ast.FunctionDef) and node.returns else [])]
    body = _names(node.body if isinstance(node.body, list) else [node.body])
    outer = {*_globals_of(function.__code__), *function.__code__.co_freevars}
    names = [*_names(heading), *(name for name in body if name in outer)]
    return {name: around[name] for name in names if name in around}


def _names(nodes: list[Any]) -> list[str]:
    return [each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)]


def _globals_of(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_of(constant)
