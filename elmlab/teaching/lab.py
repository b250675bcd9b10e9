"""A picture that is redrawn when its controls move."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from io import BytesIO
from traceback import format_exception_only
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display
from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps
from threadpoolctl import ThreadpoolController

from elmlab.teaching.markup import WRONG, as_block, as_html, boxed

_THREADS = ThreadpoolController()
_STYLE: Any = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@contextmanager
def _collecting_garbage_afterwards() -> Iterator[None]:
    """A figure is thousands of objects. The learner need not wait while old ones are swept up."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Lab:
    """Show `draw(figure, **arguments)`, and draw it again whenever a control changes.

    A saved notebook keeps a still of the picture. With no control, a lab is only that still.

    Args:
        draw: Fills an empty matplotlib figure.
        caption: The picture's point, shown below it and used as its alternative text.
        size: The figure's width and height, in hundreds of pixels.
        arguments: A widget becomes a control, and `draw` gets its value. Anything else is copied,
            so that a later cell cannot change it.

    Attributes:
        controls: The widgets, by argument name.
        figure: The latest figure.
        png: The latest picture.
        error: Why the latest redraw failed, or None.
    """

    def __init__(
        self,
        draw: Callable[..., object],
        *,
        caption: str,
        size: tuple[float, float] = (8.4, 3.7),
        **arguments: Any,
    ) -> None:
        self.draw, self.caption, self.size = draw, caption, size
        self.controls = {k: v for k, v in arguments.items() if isinstance(v, ipywidgets.Widget)}
        self._data = deepcopy({k: v for k, v in arguments.items() if k not in self.controls})
        self.error: Exception | None = None
        self._canvas = FigureCanvasAgg()  # kept, because it remembers the size of each text
        self._render()
        if self.controls:
            self._build_widget()

    @property
    def png(self) -> bytes:
        return _encode(self._picture, compress_level=1)  # speed matters here, and size does not

    def values(self) -> dict[str, Any]:
        """Return the arguments that `draw` would get now."""
        return self._data | {name: control.value for name, control in self.controls.items()}

    def _render(self) -> None:
        # Idle BLAS threads spin, and take the processor from the browser.
        with rc_context(_STYLE), _THREADS.limit(limits=1):
            figure = Figure(figsize=self.size, dpi=100, layout="constrained", facecolor="white")
            self._canvas.figure = figure
            figure.set_canvas(self._canvas)
            self.draw(figure, **self.values())
            self._canvas.draw()
        self.figure = figure
        self._picture = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def _build_widget(self) -> None:
        fits = ipywidgets.Layout(max_width="100%", align_self="flex-start", object_fit="contain")
        self._image = ipywidgets.Image(value=self.png, format="png", layout=fits)
        self._message = ipywidgets.HTML(layout={"display": "none"})
        for name, control in self.controls.items():
            control.description = control.description or name
            if control.has_trait("continuous_update"):
                control.continuous_update = False  # or a drag would queue a redraw for each step
            control.observe(self._redraw, "value")
        row = ipywidgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self._widget = ipywidgets.VBox([row, self._message, self._image])

    @_collecting_garbage_afterwards()
    def _redraw(self, _: object) -> None:
        try:
            self._render()
        except Exception as error:
            # Jupyter shows nothing of an error in a callback.
            self.error = error
            cause = as_block("".join(format_exception_only(error)))
            self._message.value = boxed(f"The picture below is out of date: {cause}", WRONG)
            self._message.layout.display = None
            raise
        self.error = None
        self._message.layout.display = "none"
        self._image.value = self.png

    def _still(self) -> bytes:
        """Return a small PNG, headed by the settings of the controls that a still cannot show."""
        picture = self._picture
        if self.controls:
            settings = ", ".join(filter(None, map(_setting, self.controls.values())))
            picture = ImageOps.expand(picture, (0, 22, 0, 0), fill="white")
            font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 11)
            heading = f"Run the cell to get its controls. Shown at {settings}"
            ImageDraw.Draw(picture).text((6, 3), heading, fill="#555555", font=font)
        return _encode(picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1), optimize=True)

    def _ipython_display_(self) -> None:
        forms = self._widget._repr_mimebundle_() if self.controls else {}
        forms |= {"image/png": self._still(), "text/plain": f"Picture: {self.caption}"}
        display(forms, raw=True, metadata={"image/png": {"alt": self.caption}})
        caption = f"<p><em>{as_html(self.caption)}</em></p>"
        display({"text/html": caption, "text/plain": self.caption}, raw=True)


Picture = Lab  # reads better where there is no control


def _setting(control: Any) -> str:
    if isinstance(control, ipywidgets.FileUpload):
        return ""
    return f"{control.description} = {getattr(control, 'label', '') or control.value}"


def _encode(picture: Image.Image, **options: Any) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, "png", **options)
    return buffer.getvalue()
