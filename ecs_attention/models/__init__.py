"""The science: functions and kernels over plain arrays, with no esper."""
