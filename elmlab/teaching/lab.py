"""Pictures that are redrawn when their controls move."""

import gc
import inspect
import json
from base64 import b64encode
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from importlib.resources import files
from io import BytesIO
from textwrap import wrap
from threading import Lock
from traceback import format_exception_only
from typing import Any

import anywidget
import ipywidgets
import numpy as np
from IPython.display import display
from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps
from threadpoolctl import ThreadpoolController
from traitlets import Dict, Unicode

from elmlab.teaching.controls import Editable
from elmlab.teaching.markup import WRONG, as_block, as_html, boxed
from elmlab.teaching.painting import as_json, draw_scene
from elmlab.teaching.scene import Scene

Numbering = Callable[[Any], int]

_THREADS = ThreadpoolController()
_STYLE: Any = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
}

_stock_widgets_only = False


def use_stock_widgets(only: bool = True) -> None:
    """Show later labs as redrawn pictures, for a host that cannot load a custom widget.

    The picture then changes when a slider is let go, and its rows cannot be pointed at or edited.
    """
    global _stock_widgets_only
    _stock_widgets_only = only


class _Painter(anywidget.AnyWidget):
    """Paints a scene. With none, it only mends the controls beside it: see painter.js."""

    _esm = (files(__package__) / "painter.js").read_text(encoding="utf-8")
    _css = (files(__package__) / "painter.css").read_text(encoding="utf-8")
    # These are JSON text, which ipywidgets need not search for buffers.
    scene = Unicode().tag(sync=True)  # a number stands for each large part
    moving = Unicode().tag(sync=True)  # the parts, by number, that the last scene lacked
    steady = Unicode().tag(sync=True)  # the rest: during a drag, they are sent only once
    edits = Dict().tag(sync=True)
    _last_parts: Container[str] = ()

    def show(self, scene: Scene, editable_rows: dict[str, Any] | None) -> None:
        parts: dict[str, int] = {}
        stored = _numbered(scene, partial(_number, parts))
        stored["editable"] = _number(parts, editable_rows)
        moving, steady = list[str](), list[str]()
        for text, number in parts.items():
            (steady if text in self._last_parts else moving).append(f'"{number}":{text}')
        self._last_parts = parts
        with self.hold_sync():
            self.scene = json.dumps(stored)
            self.moving, self.steady = ("{" + ",".join(each) + "}" for each in (moving, steady))


def _number(parts: dict[str, int], part: Any) -> int:
    """Return a part's number among the distinct `parts`, which gain it if it is new."""
    return parts.setdefault(json.dumps(part, separators=(",", ":")), len(parts))


class Lab:
    """Show `draw(figure, **arguments)`, and draw it again whenever a control changes.

    A saved notebook keeps a still of the picture. With no control, a lab is only that still.

    Args:
        draw: Fills an empty matplotlib figure. If it returns text, that replaces the caption.
        caption: The picture's point, shown below it and used as its alternative text.
        size: The figure's width and height, in hundreds of pixels.
        arguments: A widget becomes a control, and `draw` gets its value. Anything else is copied,
            so that a later cell cannot change it.

    Attributes:
        controls: The widgets, by argument name.
        caption: The latest caption.
        figure: The latest figure.
        png: The latest picture.
        error: Why the latest redraw failed, or None.
    """

    def __init__(
        self,
        draw: Callable[..., Any],
        *,
        caption: str,
        size: tuple[float, float] = (8.4, 3.7),
        **arguments: Any,
    ) -> None:
        self.draw, self.size = draw, size
        self.caption = self._usual_caption = caption
        self.controls = {k: v for k, v in arguments.items() if isinstance(v, ipywidgets.Widget)}
        self._data = deepcopy({k: v for k, v in arguments.items() if k not in self.controls})
        self.error: Exception | None = None
        self._canvas = FigureCanvasAgg()  # kept, because it remembers the size of each text
        self._drawing, self._is_stale = Lock(), False
        self._painter: _Painter | None = None
        self._widget: ipywidgets.VBox | None = None
        self._compute()
        if self._is_interactive():
            self._build_widget()

    @property
    def figure(self) -> Figure:
        return self._rendered()[0]

    @property
    def png(self) -> bytes:
        return _encode(self._rendered()[1], compress_level=1)  # speed matters here, and not size

    def values(self) -> dict[str, Any]:
        """Return the arguments that `draw` would get now."""
        return self._data | {name: control.value for name, control in self.controls.items()}

    def states(self) -> dict[str, Any]:
        """Return the picture at every position of each control, with the others where they are.

        This is JSON for `replay` in painter.js, which needs no kernel. A control that has no fixed
        positions, such as a button, is left out.
        """
        parts: dict[str, int] = {}  # most marks are the same in many scenes, and are stored once
        number = partial(_number, parts)
        controls = [
            {
                "name": control.description,
                "kind": _kind(control),
                "labels": list(options),
                "start": list(options.values()).index(control.value),
                "scenes": [self._stored({name: value}, number) for value in options.values()],
            }
            for name, control in self.controls.items()
            if (options := _positions(control))
        ]
        scene = self._stored({}, number)
        return {"controls": controls, "scene": scene, "parts": list(map(json.loads, parts))}

    def _stored(self, change: dict[str, Any], number: Numbering) -> dict[str, Any]:
        """Return one state, in which `number(part)` stands for each large part."""
        _, picture, caption = self._render(partial(self.draw, **self.values() | change))
        address = f"data:image/png;base64,{b64encode(_small_png(picture)).decode()}"
        return {"image": number(address), "caption": caption}

    def _is_interactive(self) -> bool:
        return bool(self.controls)

    def _is_live(self) -> bool:
        return False

    def _compute(self) -> None:
        figure, picture, caption = self._render(partial(self.draw, **self.values()))
        self._latest: tuple[Figure, Image.Image] | None = figure, picture
        self.caption = caption

    def _rendered(self) -> tuple[Figure, Image.Image]:
        assert self._latest
        return self._latest

    def _render(self, draw: Callable[[Figure], Any]) -> tuple[Figure, Image.Image, str]:
        """Return the figure, its picture and its caption."""
        with rc_context(_STYLE), _undisturbed():
            figure = Figure(figsize=self.size, dpi=100, layout="constrained", facecolor="white")
            self._canvas.figure = figure
            figure.set_canvas(self._canvas)
            result = draw(figure)
            self._canvas.draw()
        picture = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
        return figure, picture, result if isinstance(result, str) else self._usual_caption

    def _build_widget(self) -> None:
        if not _stock_widgets_only:
            self._painter = _Painter()
            self._painter.observe(self._redraw, "edits")
        fits = ipywidgets.Layout(max_width="100%", align_self="flex-start", object_fit="contain")
        self._image = None if self._is_live() else ipywidgets.Image(format="png", layout=fits)
        self._message = ipywidgets.HTML(layout={"display": "none"})
        self._caption = ipywidgets.HTML()
        widgets = []
        for name, control in self.controls.items():
            control.description = control.description or name
            if control.has_trait("continuous_update"):
                control.continuous_update = self._is_live()  # matplotlib cannot follow a drag
            if isinstance(control, ipywidgets.SelectionSlider):
                control.add_class("elmlab-choices")
            control.observe(self._redraw, "value")
            widgets += [control, *getattr(control, "buttons", [])]
        row = ipywidgets.Box(widgets, layout={"flex_flow": "row wrap"})
        parts = [row, self._message, self._image, self._painter]
        self._widget = ipywidgets.VBox([part for part in parts if part is not None])
        self._widget.add_class("elmlab-lab")
        self._caption.add_class("elmlab-caption")
        self._send()

    def _send(self) -> None:
        if self._image is not None:
            self._image.value = self.png
        self._caption.value = f"<em>{as_html(self.caption)}</em>"

    def _redraw(self, _: object) -> None:
        """Changes can come on several threads. Whichever is drawing draws the latest, too."""
        self._is_stale = True
        while self._is_stale and self._drawing.acquire(blocking=False):
            try:
                self._is_stale = False
                self._compute()
                self._send()
                self._report(None)
            except Exception as error:
                self._report(error)
                if not self._is_stale:
                    raise
            finally:
                self._drawing.release()

    def _report(self, error: Exception | None) -> None:
        """Jupyter shows nothing of an error in a callback."""
        self.error = error
        if error:
            cause = as_block("".join(format_exception_only(error)))
            self._message.value = boxed(f"The picture below is out of date: {cause}", WRONG)
        self._message.layout.display = None if error else "none"

    def _still(self) -> bytes:
        """Return a small PNG, headed by the settings of the controls that a still cannot show."""
        picture = self._rendered()[1]
        if self._widget is not None:
            settings = ", ".join(filter(None, map(_setting, self.controls.values())))
            font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 11)
            heading = f"Run the cell to get its controls. {settings and 'Shown at '}{settings}"
            lines = wrap(heading, picture.width // 6)  # a letter is under 6 px wide, on average
            picture = ImageOps.expand(picture, (0, 7 + 15 * len(lines), 0, 0), fill="white")
            ImageDraw.Draw(picture).text((6, 3), "\n".join(lines), fill="#555555", font=font)
        return _small_png(picture)

    def _ipython_display_(self) -> None:
        picture = {"image/png": self._still(), "text/plain": f"Picture: {self.caption}"}
        caption = {"text/html": f"<p><em>{as_html(self.caption)}</em></p>"}
        caption["text/plain"] = self.caption
        if self._widget is not None:
            picture, caption = _view(self._widget) | picture, _view(self._caption) | caption
        display(picture, raw=True, metadata={"image/png": {"alt": self.caption}})
        display(caption, raw=True)


Picture = Lab  # reads better where there is no control


class LiveLab(Lab):
    """Show the `Scene` that `draw(**arguments)` returns, and follow the controls as they move.

    The arguments are those of `Lab`, and one may be `controls.editable(problem)`. The browser
    paints the scene. `size`, `figure` and `png` belong to its still, which matplotlib draws.

    Attributes:
        scene: The latest scene.
    """

    def __init__(
        self,
        draw: Callable[..., Scene],
        *,
        caption: str,
        size: tuple[float, float] = (8.4, 4.4),
        **arguments: Any,
    ) -> None:
        super().__init__(draw, caption=caption, size=size, **arguments)

    def values(self) -> dict[str, Any]:
        """Return the value of each argument now. An editable problem has the learner's edits."""
        return self._with_rows(super().values(), self._painter.edits if self._painter else {})

    def _stored(self, change: dict[str, Any], number: Numbering) -> dict[str, Any]:
        scene = self._scene_at(self._with_rows(super().values() | change, {}))
        return _numbered(scene, number) | {"caption": scene.caption or self._usual_caption}

    def _editable(self) -> dict[str, Editable]:
        return {name: rows for name, rows in self._data.items() if isinstance(rows, Editable)}

    def _with_rows(self, values: dict[str, Any], edits: dict[str, Any]) -> dict[str, Any]:
        return values | {name: e.problem(values, edits) for name, e in self._editable().items()}

    def _scene_at(self, values: dict[str, Any]) -> Scene:
        needed_for_rows = {name for rows in self._editable().values() for name in rows.needs}
        unwanted = needed_for_rows - set(inspect.signature(self.draw).parameters)
        with _undisturbed():
            scene = self.draw(**{k: v for k, v in values.items() if k not in unwanted})
        if not isinstance(scene, Scene):
            raise TypeError(f"A LiveLab's function must return a Scene, but it gave {scene!r}.")
        return scene

    def _is_interactive(self) -> bool:
        return bool(self.controls or self._editable())

    def _is_live(self) -> bool:
        return self._painter is not None

    def _compute(self) -> None:
        values = self.values()
        self.scene, self._latest = self._scene_at(values), None
        self.caption = self.scene.caption or self._usual_caption
        self._rows = None
        for name, rows in self._editable().items():
            table = np.c_[values[name].X.round(3), values[name].y]
            self._rows = {"names": rows.names, "table": table.tolist()}

    def _rendered(self) -> tuple[Figure, Image.Image]:
        self._latest = self._latest or self._render(partial(draw_scene, scene=self.scene))[:2]
        return self._latest

    def _send(self) -> None:
        if self._painter is not None:
            self._painter.show(self.scene, self._rows)
        super()._send()


def _numbered(scene: Scene, number: Numbering) -> dict[str, Any]:
    """Return a scene as JSON, with a number in place of each mark and each list of facts."""
    stored = as_json(scene)
    for panel in (panel for column in stored["columns"] for panel in column):
        panel |= {key: list(map(number, panel[key])) for key in ("marks", "facts")}
    return stored


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Put off garbage collection, and use one BLAS thread: idle ones spin, and slow the browser."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        with _THREADS.limit(limits=1):
            yield
    finally:
        if was_on:
            gc.enable()


def _view(widget: ipywidgets.Widget) -> dict[str, Any]:
    """What displays a widget. ipywidgets 7 has no method that returns it."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}


def _positions(control: Any) -> dict[str, Any]:
    """Return the value under each label of a slider, a menu or a switch."""
    if isinstance(control, ipywidgets.Checkbox):
        return {"off": False, "on": True}
    options = control.options if control.has_trait("index") else []
    pairs = (option if isinstance(option, tuple) else (option, option) for option in options)
    return {str(label): value for label, value in pairs}


def _kind(control: Any) -> str:
    if isinstance(control, ipywidgets.SelectionSlider):
        return "player" if hasattr(control, "buttons") else "slider"
    return "menu"


def _setting(control: Any) -> str:
    if isinstance(control, ipywidgets.FileUpload | ipywidgets.Button):
        return ""
    return f"{control.description} = {getattr(control, 'label', '') or control.value}"


def _small_png(picture: Image.Image) -> bytes:
    return _encode(picture.quantize(256, Image.Quantize.MAXCOVERAGE))


def _encode(picture: Image.Image, **options: Any) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, "png", **options)
    return buffer.getvalue()
