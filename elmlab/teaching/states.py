"""A lab's pictures, computed in advance, so that the book can show them with no kernel."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from math import prod
from typing import Any

from ipywidgets import Checkbox, SelectionSlider

from elmlab.teaching.painter import Parts

MAX_COMBINATIONS = 500


def store_states(
    controls: Mapping[str, Any], state_at: Callable[[dict[str, Any], Parts], dict[str, Any]]
) -> dict[str, Any]:
    """Return what `Lab.states` does. `state_at` gives one picture, for values of the controls."""
    parts = Parts()  # most marks are the same in many scenes, and are stored once
    options = {name: found for name, control in controls.items() if (found := _positions(control))}
    values = {name: list(labelled.values()) for name, labelled in options.items()}
    start = [values[name].index(controls[name].value) for name in values]

    @cache
    def state(*positions: int) -> dict[str, Any]:
        return state_at({n: values[n][at] for n, at in zip(values, positions, strict=True)}, parts)

    ranges = [range(len(each)) for each in values.values()]
    stored = [
        {
            "name": controls[name].description,
            "kind": _kind(controls[name]),
            "labels": list(options[name]),
            "start": start[i],
            "scenes": [state(*start[:i], at, *start[i + 1 :]) for at in ranges[i]],
        }
        for i, name in enumerate(options)
    ]
    states: dict[str, Any] = {"controls": stored, "scene": state(*start)}
    if len(ranges) > 1 and prod(map(len, ranges)) <= MAX_COMBINATIONS:
        states["combinations"] = {",".join(map(str, at)): state(*at) for at in product(*ranges)}
    return states | {"parts": list(map(json.loads, parts))}


def _positions(control: Any) -> dict[str, Any]:
    """Return the value under each label of a slider, a menu or a switch."""
    if isinstance(control, Checkbox):
        return {"off": False, "on": True}
    options = control.options if control.has_trait("index") else []
    pairs = (option if isinstance(option, tuple) else (option, option) for option in options)
    return {str(label): value for label, value in pairs}


def _kind(control: Any) -> str:
    if isinstance(control, SelectionSlider):
        return "player" if hasattr(control, "buttons") else "slider"
    return "menu"
