"""Column-backed components over esper, system order, events and random streams. Knows no attention."""
