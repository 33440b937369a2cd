"""All that we need of esper's current world and that it has no public call for. Contract tests hold each."""

import itertools
from typing import Any

import esper


def processors() -> list[esper.Processor]:
    """In order. The list itself."""
    return esper._processors


def components(entity: int) -> dict[type, Any]:
    """By the class that each was added as."""
    return esper._entities[entity]


def next_id() -> int:
    set_next_id(upcoming := next(esper._entity_count))
    return upcoming


def set_next_id(entity: int) -> None:
    esper._entity_count = itertools.count(entity)


def drop_false_deletions() -> list[int]:
    """Deferred deletions of ids that are gone, each of which would break every later sync."""
    gone = [entity for entity in esper._dead_entities if entity not in esper._entities]
    esper._dead_entities.difference_update(gone)
    return gone


def drop_false_holders() -> None:
    """Adding a component to an id that is gone raises, but leaves the id behind to break later queries."""
    for holders in esper._components.values():
        holders.intersection_update(esper._entities)
