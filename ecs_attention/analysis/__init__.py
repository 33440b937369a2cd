"""Measures taken from recordings."""
