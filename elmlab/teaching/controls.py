"""The controls that the labs share. Each always shows its value."""

from collections.abc import Iterable
from typing import Any

from ipywidgets import Checkbox, Dropdown, SelectionSlider

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power(exponent: float) -> str:
    """Return 2 to this power as text, such as 2⁻⁵."""
    return "2" + f"{exponent:.0f}".translate(_RAISED)


def slider(name: str, values: Iterable[Any], start: Any) -> SelectionSlider:
    """`values` holds numbers, or pairs of a label and a value."""
    return SelectionSlider(description=name, options=list(values), value=start, **_look(name))


def log_slider(name: str, lowest: int, highest: int, start: int, step: int = 1) -> SelectionSlider:
    """A slider over powers of two. The arguments are exponents."""
    exponents = range(lowest, highest + 1, step)
    return slider(name, [(power(e), 2.0**e) for e in exponents], 2.0**start)


def C_slider(start: int = 8, name: str = "C") -> SelectionSlider:
    return log_slider(name, -5, 30, start)


def L_slider(start: int = 50) -> SelectionSlider:
    return slider("L", [2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 140, 200], start)


def sigma_slider(start: int = -1) -> SelectionSlider:
    return log_slider("σ", -6, 5, start)


def menu(name: str, options: Iterable[Any], start: Any = None) -> Dropdown:
    control = Dropdown(description=name, options=list(options), **_look(name))
    if start is not None:
        control.value = start
    return control


def switch(name: str, start: bool = False) -> Checkbox:
    return Checkbox(description=name, value=start, indent=False, layout=_look(name)["layout"])


def _look(name: str) -> dict[str, Any]:
    # Three to a row in a small window, and no name is ever cut short.
    layout = {"width": "260px", "margin": "2px 8px 2px 0"}
    return {"layout": layout, "style": {"description_width": "initial"}, "tooltip": name}
