"""Rule sets with one flaw each, and the invariant that it breaks."""

import math

import ecs_attention as ea


def grows(age, duration, threshold):
    return threshold ** (-age / duration / 100)


def ebbinghaus(age, duration, threshold):
    return threshold * (age / duration) ** -0.5


def upside_down(age, duration, threshold):
    return age / duration


def second_wind(age, duration, threshold):
    return 1.0 if age > duration / 2 and age < duration else threshold ** (age / duration)


def effort(held):
    return held.rehearsal / held.dwell


def in_case(case, **rule):
    return ea.RuleSet().replace(cases={case: ea.Rule(**rule)})


LEARNING, FORGETTING = "uncertainty_falls_only_while_attended", "forgotten_when_the_law_says"
FLAWED = {
    "learns from the corner of its eye": (in_case(2, learning=1), LEARNING),
    "learns by thinking": (in_case(3, learning=1), LEARNING),
    "learns in long-term memory": (in_case(5, long="decay", learning=1), LEARNING),
    "learns from an old friend unattended": (in_case(6, learning=1), LEARNING),
    "learns by recalling": (in_case(7, learning=1), LEARNING),
    "keeps an after-image": (in_case(2, sensory="hold"), FORGETTING),
    "never stops seeing what it attended": (in_case(4, sensory="hold", short="strengthen"), FORGETTING),
    "never stops seeing what it knows": (in_case(6, sensory="hold"), FORGETTING),
    "cannot let a thought go": (in_case(3, short="hold"), FORGETTING),
    "cannot let a recollection go": (in_case(7, short="hold"), FORGETTING),
    "never forgets": (in_case(5, long="hold"), FORGETTING),
    "memorises at a glance": (ea.RuleSet(short_dwell=0), "one_glance_is_not_memorised"),
    "memorises at a long glance": (ea.RuleSet(short_dwell=0.3), "one_glance_is_not_memorised"),
    "has a law with the wrong sign": (ea.RuleSet(decay=grows), "traces_do_not_rise_alone"),
    "has a law that recovers": (ea.RuleSet(decay={"short": second_wind}), "traces_do_not_rise_alone"),
    "has a law that starts at infinity": (ea.RuleSet(decay=ebbinghaus), "traces_are_finite"),
    "has a law that starts at nothing": (ea.RuleSet(decay={"long": upside_down}), "faded_traces_are_gone"),
    "has a law that is not a number": (ea.RuleSet(decay=lambda a, d, t: math.sqrt(a - d)), "traces_are_finite"),
    "has a policy that divides by zero": (ea.RuleSet(displacement=effort), "policies_rank_every_entry"),
}
