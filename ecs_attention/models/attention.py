"""From a snapshot to a plan: what the eyes have landed on, and where they go next."""

import math
from typing import NamedTuple

from ecs_attention.compiled.kernel import Array, Record, Table, inline, kernel, pasted
from ecs_attention.compiled.lanes import load, store
from ecs_attention.ecs.events import Sink
from ecs_attention.ecs.random import normal
from ecs_attention.models.gaze.aims import Reason, Style, Things, aim_at, draw_duration, follow, plan_rest, wrapped
from ecs_attention.models.gaze.coordination import head_reach
from ecs_attention.models.gaze.shifts import Tick, cut_short, log_fixation
from ecs_attention.models.saliency import winners
from ecs_attention.models.saliency.maps import Maps, gain_of
from ecs_attention.models.vision.cameras import point_at, ray
from ecs_attention.models.vision.listing import prominence
from ecs_attention.models.vision.percepts import Percepts, patches_of
from ecs_attention.models.vision.stimuli import CELLS, SPOT_TANGENT

_SKY_DEPTH = 100.0  # where a look at nothing is said to end
_SAME_POINT = 0.25  # metres
_WALKING = 0.3  # m/s
_LINGER = 0.8  # seconds for which the gaze stays put, with nowhere better to go, before it comes to rest
_AROUSAL_RELIEF = 0.75  # the share of its threshold that a fully woken agent drops
_STYLE_SPREAD = 0.7  # of the log-normal noise on the attention value that picks a style
_STYLE_DRAW, _DURATION_DRAW = CELLS * CELLS, CELLS * CELLS + 2  # indices in the stream, after the cells'


class Attenders(NamedTuple):
    """Tables by row."""

    agents: Array
    attentions: Table
    curiosities: Table
    fixations: Table
    gazes: Table


class Seen(NamedTuple):
    """The snapshots of a tick, one entry each."""

    rows: Array
    cameras: Table
    percepts: Percepts
    maps: Maps


@kernel
def plan_all(attenders: Attenders, seen: Seen, things: Things, tick: Tick, finished: Sink, scratch: Array) -> None:
    """`scratch` is three 16x16 maps."""
    rows, cameras, percepts, maps = seen
    drive = scratch[0]
    for view, row in enumerate(rows):
        agent, camera, fixation = attenders.agents[row], cameras[view], attenders.fixations[row]
        attention, curiosity = attenders.attentions[row], attenders.curiosities[row]
        summary = percepts.summaries[view]
        winners.leave_trail(attention.trail, camera, tick.start, not fixation.seen)
        if fixation.seen and fixation.target != summary.focus:
            _start_again(fixation, agent, tick.start, finished)
        if not fixation.seen:
            _confirm(fixation, camera, summary.focus, summary.depth, things, tick.start)
        if fixation.plan.reason in (Reason.COMMAND.value, Reason.NEW.value):
            continue

        threshold = curiosity.threshold * (1 - _AROUSAL_RELIEF * curiosity.arousal)
        by_object = attention.inhibition == winners.Inhibition.OBJECT.value
        values = _attention_map(maps, view, by_object, scratch[2])
        _set_drive(drive, values, threshold, percepts, view)
        _bias(drive, camera, attention, attenders.gazes[row], things.transforms[row], things.motions[row])
        if by_object:
            cell, delay = winners.sample_winner(drive, attention.temperature, tick.key, agent), 0.0
        else:
            winners.inhibit_places(drive, attention.trail, camera, tick.start)
            cell, delay = winners.first_to_fire(drive, threshold, scratch[1])

        plan = fixation.plan
        if cell >= 0:
            patch = _best_patch(percepts, view, cell, curiosity.novelty, by_object)
            entity = summary.winner = percepts.stimuli[view, patch.stimulus].entity
            aim_at(plan, entity, point_at(camera, patch.x, patch.y, patch.depth), things, tick.start)
            plan.reason, plan.at = Reason.SALIENCE.value, max(fixation.end, tick.start + delay)
            plan.style = _style(attention, values[cell // CELLS, cell % CELLS], tick.key, agent)
            stretch = 1 + curiosity.slowing * curiosity.familiarity
            plan.duration = draw_duration(plan.style, stretch, tick.key, agent, _DURATION_DRAW)
        elif fixation.aim.reason == Reason.REST.value:
            plan.reason = Reason.NONE.value
        else:
            lingers = fixation.aim.entity and fixation.aim.reason != Reason.COMMAND.value
            plan_rest(plan, fixation.end + (_LINGER if lingers else 0.0))


@inline
def _start_again(fixation: Record, agent: int, time: float, finished: Sink) -> None:
    """Something else has come to be at the fixated spot, so this is another fixation."""
    log_fixation(finished, agent, fixation, time)
    fixation.start, fixation.seen = time, False
    if fixation.aim.entity and fixation.aim.reason != Reason.COMMAND.value:
        cut_short(fixation, time)


@inline
def _confirm(fixation: Record, camera: Record, focus: int, depth: float, things: Things, time: float) -> None:
    """A fixation is on what is seen there, which need not be what was aimed at. What cannot be seen cannot be
    followed, except on command."""
    aim = fixation.aim
    fixation.seen, fixation.target = True, focus
    follow(aim, things, time, 0.0)
    ahead = point_at(camera, 0.0, 0.0, depth if depth < math.inf else _SKY_DEPTH)
    for axis in range(3):
        fixation.point[axis] = aim.point[axis] if focus and aim.entity == focus else ahead[axis]
    if aim.entity != focus and aim.reason != Reason.COMMAND.value:
        aim.entity = 0


@inline
def _is_candidate(patch: Record, percepts: Percepts, view: int) -> bool:
    """What is already at the fixated spot needs no gaze shift."""
    stimulus = percepts.stimuli[view, patch.stimulus]
    is_fixated = stimulus.attended and math.hypot(patch.x, patch.y) < SPOT_TANGENT
    return bool(stimulus.recognised and stimulus.gain > 0 and not is_fixated)


@pasted
def _attention_map(maps: Maps, view: int, by_object: bool, out: Array) -> Array:
    for row in range(CELLS):
        at = view, row
        value = load(maps.saliency, at) * load(maps.novelty, at) * load(maps.gain, at)
        store(out, row, value * load(maps.uncertainty, at) if by_object else value)
    return out


@inline
def _set_drive(drive: Array, values: Array, threshold: float, percepts: Percepts, view: int) -> None:
    """The values above the threshold, in the cells that hold something to look at."""
    for row in range(CELLS):
        for column in range(CELLS):
            drive[row, column] = 0
    for patch in patches_of(percepts, view):
        cell = patch.cell // CELLS, patch.cell % CELLS
        if values[cell] > threshold and _is_candidate(patch, percepts, view):
            drive[cell] = values[cell]


@inline
def _bias(drive: Array, camera: Record, attention: Record, gaze: Record, transform: Record, motion: Record) -> None:
    """Favour the middle of the view and the way the body faces, and rule out what cannot be turned to."""
    walking = math.hypot(motion.velocity[0], motion.velocity[1]) > _WALKING
    width = attention.walking_bias if walking else attention.standing_bias
    reach = 180.0 if gaze.turns_feet else head_reach(gaze) + gaze.eye_range
    tangent, pitch_reach = camera.tangent[0], gaze.head_pitch_range + gaze.eye_pitch_range
    for row in range(CELLS):
        x, y, z = ray(camera, 0.0, winners.cell_centre(row) * tangent)
        pitch = math.degrees(math.atan2(z, math.hypot(x, y)))
        weight = winners.bias_along(row, attention.centre_bias) * _pull(pitch, width / 2, pitch_reach)
        for column in range(CELLS):
            drive[row, column] *= weight
    for column in range(CELLS):
        x, y, _ = ray(camera, winners.cell_centre(column) * tangent, 0.0)
        yaw = wrapped(math.degrees(math.atan2(y, x)) - transform.heading)
        weight = winners.bias_along(column, attention.centre_bias) * _pull(yaw, width, reach)
        for row in range(CELLS):
            drive[row, column] *= weight


@inline
def _pull(angle: float, width: float, reach: float) -> float:
    return math.exp(-0.5 * (angle / width) ** 2) if abs(angle) <= reach else 0.0


@inline
def _best_patch(percepts: Percepts, view: int, cell: int, novelty_gain: float, by_object: bool) -> Record:
    """The object in a cell that most likely made it win: a figure rather than the ground behind it."""
    patches = patches_of(percepts, view)
    best, highest = 0, -1.0
    for index in range(len(patches)):
        patch = patches[index]
        if patch.cell == cell and _is_candidate(patch, percepts, view):
            stimulus = percepts.stimuli[view, patch.stimulus]
            score = prominence(patch, stimulus) * stimulus.gain
            if by_object:
                score *= stimulus.uncertainty * gain_of(stimulus, novelty_gain)
            if score > highest:
                best, highest = index, score
    return patches[best]


@inline
def _style(attention: Record, value: float, key: int, agent: int) -> int:
    felt = value * math.exp(_STYLE_SPREAD * normal(key, agent, _STYLE_DRAW))
    if felt >= attention.stare_above:
        return Style.STARE.value
    return Style.LOOK.value if felt >= attention.look_above else Style.GLANCE.value


@kernel
def command(fixations: Table, rows: Array, agents: Array, order: Table, things: Things, key: int) -> None:
    """Give agents one aim as their plan; with no duration, each draws one. Repeating the command that an agent
    is carrying out extends it."""
    ordered = order[0]
    follow(ordered, things, ordered.at, 0.0)
    for row in rows:
        fixation = fixations[row]
        fixation.plan = ordered
        plan, aim = fixation.plan, fixation.aim
        if not ordered.duration:
            plan.duration = draw_duration(ordered.style, 1.0, key, agents[row], 0)
        apart = max(
            abs(aim.point[0] - plan.point[0]), abs(aim.point[1] - plan.point[1]), abs(aim.point[2] - plan.point[2])
        )
        is_same = aim.entity == plan.entity and (aim.entity or apart < _SAME_POINT)
        if aim.reason == Reason.COMMAND.value and is_same and plan.at < fixation.end:
            fixation.end = max(plan.at, fixation.start) + plan.duration
            fixation.aim = plan
            plan_rest(plan, fixation.end)
