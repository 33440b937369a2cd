"""Routes, avoidance and contact."""
