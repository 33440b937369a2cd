"""Synthetic vision: cameras, two renderers, and the stimuli read from their images."""
