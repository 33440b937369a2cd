"""Checkpoints: all that a run needs to go on, bit for bit. docs/checkpoints.md describes the format."""

from ecs_attention.formats.checkpoint.runs import load, save

__all__ = ["load", "save"]
