"""The built-in systems: thin esper processors that pick rows and call a model."""
