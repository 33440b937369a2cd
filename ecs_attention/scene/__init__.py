"""Meshes, materials, the character's body and levels of detail."""
