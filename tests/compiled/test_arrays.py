import numpy as np

from ecs_attention.compiled.arrays import Recycler, aligned_zeros


def test_arrays_start_on_a_cache_line():
    assert {aligned_zeros((size, 3), np.float32).ctypes.data % 64 for size in range(1, 40)} == {0}


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    recycler = Recycler()
    first = recycler.empty((9, 9), np.int32)
    corner = first[4:, 4:].view(np.float32)
    del first
    second = recycler.empty((9, 9), np.int32)
    assert not np.shares_memory(corner, second)
    address = second.ctypes.data
    del second
    assert recycler.empty(5, np.int32).ctypes.data == address
