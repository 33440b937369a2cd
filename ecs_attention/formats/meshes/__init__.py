"""Mesh files (glTF, GLB, VRM and OBJ) as surfaces."""

from ecs_attention.formats.meshes.reader import read_mesh

__all__ = ["read_mesh"]
