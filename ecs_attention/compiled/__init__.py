"""What every Numba kernel stands on: the decorator, vector lanes and worker threads."""
