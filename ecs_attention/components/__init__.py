"""Components: data only."""
