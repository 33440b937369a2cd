"""Property-based testing of memory rules."""
