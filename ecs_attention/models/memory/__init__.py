"""Three-stage memory, driven by a table of rules."""
