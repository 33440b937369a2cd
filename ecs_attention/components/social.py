"""How an agent's gaze answers to other people. docs/model.md gives each default's source."""

from ecs_attention.ecs.columns import Component, Int, column, component


@component
class Social(Component):
    party: Int = column()  # companions share a number other than 0, and have consecutive ids
