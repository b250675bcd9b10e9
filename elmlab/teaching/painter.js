// Paints the scenes of painting.py. A notebook uses the default export, and the book `replay`.
// In a scene, a place is in thousandths of the way along its axis, and null leaves a gap.

const FONT = "12px system-ui, sans-serif";
const LINE = 15; // the height of a line of text. Lengths are in pixels
const REACH = 9; // how near the pointer must come to a row
const NARROWEST = 190; // of a column; with less room, the columns stack
const DASHES = { solid: [], dashed: [6, 4], dotted: [1.5, 3] };
const BRIGHTER = { "#0072b2": "#56b4e9", "#d55e00": "#f5883c" }; // the classes, on a dark page

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick) => element("button", { type: "button", onclick }, text);
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const linesOf = (text) => (text ? text.split("\n") : []);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Colours

/** On a dark page, greys are inverted, so that black lines are light and white areas are dark. */
function themedChannels(channels, dark) {
  const [red, green, blue] = channels;
  const isGrey = red === green && green === blue;
  return dark && isGrey ? channels.map((value) => Math.round(240 - 0.86 * value)) : channels;
}

export function themed(hex, dark) {
  const colour = (dark && BRIGHTER[hex]) || hex;
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${themedChannels(channels, dark)})`;
}

/** Reads the colour of the text, since every host names its themes differently. */
function isOnDarkPage(node) {
  const [red, green, blue] = getComputedStyle(node).color.match(/[\d.]+/g) ?? [];
  return +red + +green + +blue > 400;
}

/** Return a canvas with a pixel for each level, whose first line is at the bottom. */
function bitmap(levels, [height, width], field, dark) {
  const palette = bytes(field.colours);
  for (let at = 0; at < palette.length; at += 4) {
    palette.set(themedChannels(palette.slice(at, at + 3), dark), at);
  }
  const image = new ImageData(width, height);
  const [pixels, colours] = [image.data, palette].map((array) => new Uint32Array(array.buffer));
  levels.forEach((level, at) => (pixels[at] = colours[level]));
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// Layout

/** A symbol fits between ticks that are only at the ends and the middle, and so takes no room. */
const isLabelInline = ({ label, ticks }) =>
  label.length <= 2 && ticks.length > 0 && ticks.every(([place]) => place % 500 === 0);
const labelRoom = (axis) => (axis.label && !isLabelInline(axis) ? LINE + 2 : 0);
const labelPlace = (axis) => (isLabelInline(axis) ? 750 : 500);

const colourBarOf = (panel) => panel.marks.find((mark) => mark.scale?.label);

function margins(panel, measure) {
  const texts = (axis) => axis.ticks.map(([, text]) => linesOf(text));
  const widest = (axis) => Math.ceil(Math.max(0, ...texts(axis).flat().map(measure)));
  const tallest = Math.max(0, ...texts(panel.x).map((lines) => lines.length));
  const bar = colourBarOf(panel);
  return {
    left: 6 + widest(panel.y) + labelRoom(panel.y),
    right: bar ? 30 + widest(bar.scale) + LINE : panel.square ? 2 : 14,
    top: 5 + LINE * linesOf(panel.title).length,
    bottom: 4 + LINE * tallest + labelRoom(panel.x),
  };
}

/** Return, for each panel of each column, its width and height and the box of its plot. */
export function arrange({ columns, height }, room, measure) {
  const edges = columns.map((column) => column.map((panel) => margins(panel, measure)));
  const [main, first] = [columns[0][0], edges[0][0]];
  const least = (main.square ? height : 400) + first.left + first.right;
  const mainWidth = main.square ? least : Math.max(least, Math.floor(room / columns.length));
  const otherWidth = Math.floor((room - mainWidth) / Math.max(columns.length - 1, 1));
  const isStacked = otherWidth < NARROWEST;
  return columns.map((column, position) => {
    const width = isStacked ? room : position ? otherWidth : mainWidth;
    const spare = edges[position].reduce((sum, { top, bottom }) => sum - top - bottom, 0);
    const share = Math.floor((height + first.top + first.bottom + spare) / column.length);
    return column.map((panel, line) => {
      const { left, right, top, bottom } = edges[position][line];
      let across = width - left - right;
      let down = isStacked && position ? Math.min(height, panel.square ? 400 : 220) : share;
      if (panel.square) across = down = Math.min(across, down);
      const centring = isStacked ? 0 : Math.floor((width - left - right - across) / 2);
      const plot = { left: left + centring, top, width: across, height: down };
      return { width, height: top + down + bottom, plot };
    });
  });
}

// Marks

// The x and y of each corner of a path. A circle has none.
const MARKERS = {
  o: [],
  ring: [],
  "^": [0, -1, 1, 1, -1, 1],
  s: [-1, -1, 1, -1, 1, 1, -1, 1],
  D: [0, -1.3, 1.3, 0, 0, 1.3, -1.3, 0],
  x: [-1, -1, 1, 1, 0, 0, -1, 1, 1, -1],
  "+": [0, -1, 0, 1, 0, 0, -1, 0, 1, 0],
  "|": [0, -1, 0, 1],
};

/** Draws on one canvas, within the box of one plot. */
class Brush {
  constructor(canvas, { width, height, plot }, dark) {
    const density = globalThis.devicePixelRatio;
    const [across, down] = [width, height].map((length) => Math.round(length * density));
    // Setting a canvas's size, even to what it is, makes the browser lay out the page again.
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    Object.assign(this, { context: canvas.getContext("2d"), width, plot, dark });
    this.context.reset();
    this.context.scale(canvas.width / width, canvas.height / height);
    Object.assign(this.context, { font: FONT, textBaseline: "middle", lineJoin: "round" });
  }

  x = (place) => this.plot.left + (place / 1000) * this.plot.width;
  y = (place) => this.plot.top + (1 - place / 1000) * this.plot.height;

  setStyle({ colour = "#000000", opacity = 1, width = 1, style = "solid" } = {}) {
    this.context.fillStyle = this.context.strokeStyle = themed(colour, this.dark);
    Object.assign(this.context, { globalAlpha: opacity, lineWidth: width });
    this.context.setLineDash(DASHES[style]);
  }

  /** `right` and `up` are -1, 0 or 1, and say on which side of the place the text goes. */
  write(text, x, y, [right, up] = [0, 0], method = "fillText") {
    const lines = linesOf(text);
    this.context.textAlign = ["right", "center", "left"][right + 1];
    lines.forEach((line, position) => {
      const down = LINE * (position + 0.5 - (lines.length * (1 + up)) / 2);
      const half = right ? 0 : Math.min(this.context.measureText(line).width, this.width) / 2;
      this.context[method](line, clamp(x, half, this.width - half), y + down, this.width);
    });
  }

  writeUpwards(text, x, y) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(-Math.PI / 2);
    this.context.textAlign = "center";
    this.context.fillText(text, 0, 0, this.plot.height + 2 * LINE);
    this.context.restore();
  }

  marker(shape, x, y, size) {
    const [{ context }, radius, corners] = [this, size / 2, MARKERS[shape]];
    context.beginPath();
    if (!corners.length) context.arc(x, y, radius, 0, 2 * Math.PI);
    for (let at = 0; at < corners.length; at += 2) {
      context.lineTo(x + radius * corners[at], y + radius * corners[at + 1]);
    }
    context["o^sD".includes(shape) ? "fill" : "stroke"]();
  }

  points({ x, y, size, marker }) {
    this.context.lineWidth = marker === "ring" ? 1 : 1.5;
    x.forEach((place, at) => {
      if (place === null || y[at] === null) return;
      this.marker(marker, this.x(place), this.y(y[at]), size[at] ?? size);
    });
  }

  lines({ x, y }) {
    const isThere = (at) => at >= 0 && x[at] !== null && y[at] !== null;
    this.context.beginPath();
    x.forEach((place, at) => {
      if (!isThere(at)) return;
      this.context[isThere(at - 1) ? "lineTo" : "moveTo"](this.x(place), this.y(y[at]));
    });
    this.context.stroke();
  }

  boxes({ x, y }) {
    for (let at = 0; at < x.length; at += 2) {
      const [xs, ys] = [x.slice(at, at + 2), y.slice(at, at + 2)];
      if ([...xs, ...ys].includes(null)) continue;
      const [[left, right], [bottom, top]] = [xs.map(this.x), ys.map(this.y)];
      this.context.fillRect(left, bottom, right - left, top - bottom);
    }
  }

  text({ x, y, texts, shift, colour }) {
    texts.forEach((text, at) => {
      if (x[at] === null || y[at] === null) return;
      const place = [this.x(x[at]) + 4 * shift[0], this.y(y[at]) - 2 * shift[1], shift];
      this.setStyle({ colour: "#ffffff", width: 3, opacity: 0.5 }); // an outline, for contrast
      this.write(text, ...place, "strokeText");
      this.setStyle({ colour });
      this.write(text, ...place);
    });
  }

  field(mark) {
    const image = bitmap(bytes(mark.values), mark.shape, mark, this.dark);
    this.stretch(image, mark.x.map(this.x), mark.y.map(this.y), mark.smooth);
  }

  stretch(image, [left, right], [bottom, top], isSmooth) {
    this.context.save();
    this.context.imageSmoothingEnabled = isSmooth;
    this.context.transform(right - left, 0, 0, top - bottom, left, bottom);
    this.context.drawImage(image, 0, 0, 1, 1);
    this.context.restore();
  }

  mark(mark) {
    this.context.save();
    if (mark.kind !== "text") {
      this.context.beginPath();
      this.context.rect(this.plot.left, this.plot.top, this.plot.width, this.plot.height);
      this.context.clip();
    }
    this.setStyle(mark);
    this[mark.kind](mark);
    this.context.restore();
  }

  axes({ title, x, y }) {
    const [left, bottom] = [this.x(0), this.y(0)];
    this.setStyle();
    this.write(title, this.x(500), this.y(1000) - 3, [0, 1]);
    this.setStyle({ colour: "#444444" });
    this.context.fillRect(left - 1, this.plot.top, 1, this.plot.height + 1);
    this.context.fillRect(left, bottom, this.plot.width, 1);
    let written = -Infinity; // where the last text ended, so that a crowded axis skips some
    for (const [place, text] of x.ticks.toSorted(([a], [b]) => a - b)) {
      const half = Math.max(...linesOf(text).map((t) => this.context.measureText(t).width)) / 2;
      this.context.fillRect(Math.round(this.x(place)) - 1, bottom, 1, 4);
      if (this.x(place) - half < written) continue;
      this.write(text, this.x(place), bottom + 4, [0, -1]);
      written = this.x(place) + half + 2;
    }
    for (const [place, text] of y.ticks) {
      this.context.fillRect(left - 4, Math.round(this.y(place)), 4, 1);
      this.write(text, left - 6, this.y(place), [-1, 0]);
    }
    const edges = margins({ x, y, marks: [] }, (text) => this.context.measureText(text).width);
    this.write(x.label, this.x(labelPlace(x)), bottom + edges.bottom, [0, 1]);
    this.writeUpwards(y.label, left - edges.left + LINE / 2 + 1, this.y(labelPlace(y)));
  }

  colourBar(field) {
    const left = this.x(1000) + 8;
    const levels = [...Array(bytes(field.colours).length / 4 - 1).keys()];
    const image = bitmap(levels, [levels.length, 1], field, this.dark);
    this.stretch(image, [left, left + 10], [this.y(0), this.y(1000)], true);
    for (const [place, text] of field.scale.ticks) {
      this.write(text, left + 14, this.y(place), [1, 0]);
    }
    const widths = field.scale.ticks.map(([, text]) => this.context.measureText(text).width);
    this.writeUpwards(field.scale.label, left + 24 + Math.max(0, ...widths), this.y(500));
  }

  /** Highlight a row: a ring around its point, or a frame around its line of a heatmap. */
  highlight({ x, y, halfHeight }) {
    this.setStyle({ colour: "#e0218a", width: 2 });
    if (!halfHeight) return this.marker("ring", this.x(x), this.y(y), 17);
    const half = (halfHeight / 1000) * this.plot.height + 1;
    this.context.strokeRect(this.x(0), this.y(y) - half, this.plot.width, 2 * half);
  }
}

/** Return a small mark that looks like this one, for the legend. */
function sampleOf({ kind, label, colour, opacity, marker, size, style, width }) {
  const box = { kind: "boxes", x: [150, 850], y: [100, 900] };
  const shapes = {
    points: { x: [500], y: [500], marker, size: Math.min(size?.length ? 8 : size, 12) },
    lines: { x: [0, 1000], y: [500, 500], style, width },
    boxes: box,
    field: { ...box, colour: "#a0a0a0", opacity: 0.4 },
  };
  return { kind, label, colour, opacity, ...shapes[kind] };
}

function legendEntry(sample, dark) {
  const swatch = element("canvas");
  const size = { width: 22, height: 14 };
  new Brush(swatch, { ...size, plot: { left: 0, top: 0, ...size } }, dark).mark(sample);
  return element("span", {}, swatch, sample.label);
}

// Pointing at rows

/** Return where a panel shows rows: a point each, or a line of a heatmap. */
export function rowPlaces(panel) {
  return panel.marks.flatMap(({ kind, rows, x, y }) =>
    (rows ?? []).map((row, at) => {
      if (kind === "points") return { row, x: x[at], y: y[at] };
      const step = (y[1] - y[0]) / rows.length;
      return { row, y: y[0] + (at + 0.5) * step, halfHeight: Math.abs(step) / 2 };
    }),
  );
}

/** Return the nearest of the places, if it is within reach on a plot of this size. */
export function nearest(places, { x, y }, { width, height }) {
  let [found, least] = [undefined, REACH];
  for (const place of places) {
    if (place.halfHeight) {
      if (Math.abs(place.y - y) <= place.halfHeight) return place;
      continue;
    }
    const distance = Math.hypot((place.x - x) * width, (place.y - y) * height) / 1000;
    if (distance < least) [found, least] = [place, distance];
  }
  return found;
}

// The learner's own rows

/**
 * The edits are one object. Its keys are the names of rows, and each value is [x₁, x₂, label], or
 * null for a removed row. So the kernel needs only the latest object, even if it missed others.
 */
export class Editor {
  constructor(read, write) {
    Object.assign(this, { read, write, label: 1, removes: false });
  }

  /** The rows that the kernel last sent, with the edits that it may not have seen yet. */
  rows({ names, table }) {
    const rows = Object.fromEntries(names.map((name, at) => [name, table[at]]));
    for (const [name, row] of Object.entries(this.read())) {
      if (name in rows || name.startsWith("new")) rows[name] = row;
    }
    const kept = Object.entries(rows).filter(([, row]) => row);
    const place = (value) => 500 * (value + 1);
    return kept.map(([name, [a, b, label]]) => ({ name, label, x: place(a), y: place(b) }));
  }

  put({ name, label }, { x, y }) {
    const place = [x, y].map((at) => Math.round(2 * clamp(at, 0, 1000) - 1000) / 1000);
    this.write({ ...this.read(), [name]: [...place, label] });
  }

  add(place) {
    this.put({ name: `new${Object.keys(this.read()).length}`, label: this.label }, place);
  }

  /** Return false, and keep the row, if it is the last of its class. */
  remove(row, rows) {
    const hasOthers = rows.some(({ name, label }) => label === row.label && name !== row.name);
    if (hasOthers) this.write({ ...this.read(), [row.name]: null });
    return hasOthers;
  }
}

const KEYS =
  "Arrow keys move the cursor, and N and P go from row to row. Enter adds a row. " +
  "Space picks one up and puts it down. Delete removes it.";

/** Keys such as Ctrl+S and Shift+Enter keep their usual meaning inside a lab. */
const isNotebookKey = ({ key, ctrlKey, metaKey, altKey, shiftKey }) =>
  ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");

function toolbar(editor) {
  const choices = { "add minority": 1, "add majority": 0, remove: null };
  const choose = (label) => {
    Object.assign(editor, { label: label ?? editor.label, removes: label === null });
    for (const each of buttons) each.ariaPressed = `${choices[each.textContent] === label}`;
  };
  const buttons = Object.entries(choices).map(([text, label]) => button(text, () => choose(label)));
  const reset = button("reset rows", () => editor.write({}));
  choose(editor.label);
  const words = ["Click the picture to", ...buttons, "or drag a row.", reset];
  return element("div", { className: "elmlab-tools" }, ...words);
}

/** One panel's canvas, and what the pointer and the keys do in it. */
class PanelView {
  constructor(view) {
    this.view = view;
    this.canvas = element("canvas", { role: "img", className: "elmlab-panel" });
    this.canvas.dataset.jpSuppressContextMenu = "true";
    for (const name of ["pointerdown", "pointermove", "pointerup", "keydown", "contextmenu"]) {
      this.canvas.addEventListener(name, (event) => this[name](event));
    }
    for (const name of ["pointerleave", "pointercancel", "blur"]) {
      this.canvas.addEventListener(name, () => this.leave());
    }
    this.canvas.addEventListener("focus", () => this.focus());
  }

  get editor() {
    return this.panel.takesPoints && this.view.scene.editable ? this.view.editor : undefined;
  }

  get rows() {
    return this.editor?.rows(this.view.scene.editable) ?? [];
  }

  take(panel, box) {
    Object.assign(this, { panel, box, places: rowPlaces(panel) });
    const nameOf = ({ label, ticks }) => label || ticks.map(([, text]) => text).join(", ");
    this.canvas.ariaLabel = panel.title || `${nameOf(panel.y)} against ${nameOf(panel.x)}`;
    this.canvas.role = this.places.length ? "application" : "img";
    this.canvas.tabIndex = this.places.length ? 0 : -1;
    this.canvas.classList.toggle("elmlab-editable", Boolean(this.editor));
  }

  paint(pointedRow, dark) {
    const brush = new Brush(this.canvas, this.box, dark);
    for (const mark of this.panel.marks) brush.mark(mark);
    brush.axes(this.panel);
    if (colourBarOf(this.panel)) brush.colourBar(colourBarOf(this.panel));
    for (const place of this.places) if (place.row === pointedRow) brush.highlight(place);
    if (this.held) brush.highlight(this.cursor);
    if (this.cursor && this.usesKeys) {
      brush.setStyle({ width: 1.5 });
      brush.marker("+", brush.x(this.cursor.x), brush.y(this.cursor.y), 26);
    }
  }

  moveTo(place, usesKeys) {
    Object.assign(this, { cursor: place, usesKeys });
    if (this.held) this.editor.put(this.held, place);
    this.view.pointAt(this);
  }

  leave() {
    this.cursor = this.held = this.pressed = this.visited = undefined;
    this.view.pointAt(undefined);
  }

  get isInside() {
    return [this.cursor?.x, this.cursor?.y].every((at) => at >= 0 && at <= 1000);
  }

  near(places) {
    return this.isInside ? nearest(places, this.cursor, this.box.plot) : undefined;
  }

  add() {
    if (this.isInside) this.editor?.add(this.cursor);
  }

  remove() {
    const row = this.near(this.rows);
    if (!row) return;
    const position = this.rows.findIndex(({ name }) => name === row.name);
    if (this.editor.remove(row, this.rows)) this.visited = position - 0.5;
    else this.view.say("Each class must keep one row.");
  }

  /** Go to the next or the previous row. After a removal, `visited` lies between two rows. */
  visit(isForwards) {
    const places = this.editor ? this.rows : this.places;
    if (this.held || !places.length) return;
    const from = this.visited ?? -0.5;
    const to = isForwards ? Math.floor(from) + 1 : Math.ceil(from) - 1;
    this.visited = (to + places.length) % places.length;
    const { x = this.cursor?.x ?? 500, y } = places[this.visited];
    this.moveTo({ x, y }, true);
  }

  /** Where the cursor is, in a panel whose rows can be edited. */
  get coordinates() {
    if (!this.editor || !this.isInside) return [];
    const asText = (at) => (Math.round(at / 5 - 100) / 100).toFixed(2).replace("-", "−");
    return [`(${asText(this.cursor.x)}, ${asText(this.cursor.y)})`];
  }

  pointermove({ offsetX, offsetY }) {
    const { left, top, width, height } = this.box.plot;
    const { x, y, row } = this.pressed ?? {};
    if (this.pressed && Math.hypot(offsetX - x, offsetY - y) > 3) {
      [this.held, this.pressed] = [row, undefined]; // a drag, and so no click
    }
    const place = {
      x: (1000 * (offsetX - left)) / width,
      y: 1000 * (1 - (offsetY - top) / height),
    };
    this.moveTo(place, false);
  }

  pointerdown(event) {
    this.held = undefined;
    this.pointermove(event);
    if (event.button || event.ctrlKey || !this.editor) return;
    this.pressed = { x: event.offsetX, y: event.offsetY, row: this.near(this.rows) };
    this.canvas.setPointerCapture(event.pointerId);
  }

  pointerup() {
    if (this.pressed) this[this.editor.removes ? "remove" : "add"]();
    if (this.held) this.view.repaint();
    this.held = this.pressed = undefined;
  }

  contextmenu(event) {
    if (!this.editor) return;
    event.preventDefault();
    this.remove();
  }

  focus() {
    if (!this.canvas.matches(":focus-visible")) return;
    this.moveTo({ x: 500, y: 500 }, true);
    if (this.editor) this.view.say(KEYS);
  }

  keydown(event) {
    if (isNotebookKey(event)) return;
    const { x, y } = this.cursor ?? { x: 500, y: 500 };
    const stride = event.shiftKey ? 100 : 10;
    const step = (right, up) =>
      this.moveTo(
        { x: clamp(x + right * stride, 0, 1000), y: clamp(y + up * stride, 0, 1000) },
        true,
      );
    const action = {
      ArrowLeft: () => step(-1, 0),
      ArrowRight: () => step(1, 0),
      ArrowUp: () => step(0, 1),
      ArrowDown: () => step(0, -1),
      n: () => this.visit(true),
      p: () => this.visit(false),
      // After a click the cursor is hidden, and a row added there would lie under the clicked one.
      Enter: () => (this.usesKeys && !event.repeat ? this.add() : step(0, 0)),
      Delete: () => this.remove(),
      Backspace: () => this.remove(),
      " ": () => {
        this.held = this.held ? undefined : this.near(this.rows);
        this.view.pointAt(this);
      },
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}

/** Paints scenes inside `parent`. After each new one, it fires an "elmlab-painted" event. */
export class SceneView {
  constructor(parent, editor) {
    Object.assign(this, { editor, views: [] });
    this.columns = element("div", { className: "elmlab-columns" });
    this.legend = element("div", { className: "elmlab-legend" });
    this.tip = element("div", { className: "elmlab-tip", role: "status", hidden: true });
    this.tools = editor ? toolbar(editor) : element("div");
    this.root = element("div", { className: "elmlab-scene" });
    this.root.append(this.columns, this.legend, this.tools, this.tip);
    parent.append(this.root);
    this.ruler = Object.assign(element("canvas").getContext("2d"), { font: FONT });
    this.resizes = new ResizeObserver(() => this.repaint());
    this.resizes.observe(this.root);
    // A host shows a change of theme in an attribute of the page, or follows the system's theme.
    const followTheme = () => isOnDarkPage(this.root) !== this.dark && this.repaint();
    this.themes = new MutationObserver(followTheme);
    for (const node of [document.documentElement, document.body]) {
      this.themes.observe(node, { attributes: true });
    }
    this.systemTheme = matchMedia("(prefers-color-scheme: dark)");
    this.systemTheme.onchange = followTheme;
  }

  close() {
    this.resizes.disconnect();
    this.themes.disconnect();
    this.systemTheme.onchange = null;
  }

  show(scene) {
    Object.assign(this, { latest: scene, isNew: true });
    this.repaint();
  }

  pointAt(view) {
    const wasPointed = this.pointedRow;
    Object.assign(this, { pointed: view, message: "" });
    this.describeRow();
    if (this.pointedRow !== wasPointed || !view || view.usesKeys || view.held) this.repaint();
  }

  say(message) {
    this.message = message;
    this.describeRow();
  }

  /** However often it is asked, it paints once before the screen is next refreshed. */
  repaint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      if (this.latest && this.root.clientWidth) this.paint();
    });
  }

  paint() {
    const scene = (this.scene = this.latest);
    const [dark, panels] = [isOnDarkPage(this.root), scene.columns.flat()];
    Object.assign(this, { dark, room: this.root.clientWidth });
    const boxes = arrange(scene, this.room, (text) => this.ruler.measureText(text).width).flat();
    this.fitCanvases(scene.columns.map((column) => column.length));
    this.views.forEach((view, at) => view.take(panels[at], boxes[at]));
    this.describeRow();
    for (const view of this.views) view.paint(this.pointedRow, dark);
    this.fitLegend(panels, dark);
    this.tools.hidden = !this.views.some((view) => view.editor);
    if (this.isNew) this.root.dispatchEvent(new Event("elmlab-painted", { bubbles: true }));
    this.isNew = false;
  }

  /** New elements make the browser lay out the page again, so the old ones stay while they can. */
  fitLegend(panels, dark) {
    const named = panels.flatMap((panel) => panel.marks).filter((mark) => mark.label);
    const labels = named.map((mark) => mark.label);
    const samples = named.filter((mark, at) => labels.indexOf(mark.label) === at).map(sampleOf);
    const looks = JSON.stringify([samples, dark, globalThis.devicePixelRatio]);
    if (looks === this.looks) return;
    this.looks = looks;
    this.legend.replaceChildren(...samples.map((sample) => legendEntry(sample, dark)));
  }

  /** Keep the canvases while the scene has as many panels: a new canvas would end a drag. */
  fitCanvases(counts) {
    if (`${counts}` === this.counts) return;
    const views = counts.map((length) => Array.from({ length }, () => new PanelView(this)));
    const stacks = views.map((column) => element("div", {}, ...column.map((view) => view.canvas)));
    this.columns.replaceChildren(...stacks);
    Object.assign(this, { counts: `${counts}`, views: views.flat(), pointed: undefined });
  }

  describeRow() {
    const view = this.pointed;
    const row = (this.pointedRow = view?.held ? undefined : view?.near(view.places)?.row);
    const panel = [view, ...this.views].find((one) => one?.panel.facts.length)?.panel;
    // A list has an entry for each column of a heatmap.
    const column = (list) =>
      list[Math.floor((view?.cursor?.x / 1000) * list.length)] ?? list.at(-1);
    const pointed = (value) => (Array.isArray(value) ? column(value) : value);
    const facts = (panel?.facts ?? []).map(([name, values]) => `${name}: ${pointed(values[row])}`);
    const aboutRow = row === undefined ? [] : [`row ${row}`, ...facts];
    const text = this.message || [...(view?.coordinates ?? []), ...aboutRow].join("\n");
    if (text !== this.tip.textContent) this.tip.textContent = text;
    this.tip.hidden = !text || !view?.cursor;
    if (this.tip.hidden) return;
    const { left, top, width, height } = view.box.plot;
    const x = view.canvas.offsetLeft + left + (view.cursor.x / 1000) * width;
    const y = view.canvas.offsetTop + top + (1 - view.cursor.y / 1000) * height;
    const { offsetWidth: wide, offsetHeight: tall } = this.tip;
    this.tip.style.left = `${Math.max(x + 16 + wide > this.room ? x - 16 - wide : x + 16, 0)}px`;
    this.tip.style.top = `${y - 12 < tall ? y + 12 : y - 12 - tall}px`;
  }
}

/** Return a scene with each of its large parts in place of that part's number. */
export function withParts(scene, parts) {
  const lookUp = (numbers) => numbers.map((number) => parts[number]);
  const whole = (panel) => ({ ...panel, marks: lookUp(panel.marks), facts: lookUp(panel.facts) });
  const columns = scene.columns.map((column) => column.map(whole));
  return { ...scene, columns, editable: parts[scene.editable] };
}

// In the book

function storedControl({ name, kind, labels, start }, onChange) {
  const readout = element("output");
  const options = labels.map((label, at) => new Option(label, at));
  const input =
    kind === "menu"
      ? element("select", {}, ...options)
      : element("input", { type: "range", max: labels.length - 1 });
  const node = element("span", {}, element("label", {}, name, input), readout);
  let timer;
  const play = button("play");
  const pause = () => {
    timer = clearInterval(timer);
    play.textContent = "play";
  };
  const set = (position) => {
    input.value = position;
    readout.value = kind === "menu" ? "" : labels[position];
    input.ariaValueText = labels[position];
  };
  const go = (position) => {
    set(clamp(position, 0, labels.length - 1));
    onChange();
    if (+input.value === labels.length - 1) pause();
  };
  play.onclick = () => {
    if (timer) return pause();
    if (+input.value === labels.length - 1) go(0);
    timer = setInterval(() => go(+input.value + 1), 150);
    play.textContent = "pause";
  };
  const stepper = (text, step) => button(text, () => go(+input.value + step));
  if (kind === "player") node.append(play, stepper("−1", -1), stepper("+1", 1));
  input.oninput = () => go(+input.value);
  set(start);
  return { node, position: () => +input.value, reset: () => (pause(), set(start)) };
}

const ONE_AT_A_TIME =
  "Here one control moves at a time, and the others return to their first setting. " +
  "To combine them, run the lesson.";

/** Play a lab's `states` inside `parent`. */
export function replay(parent, { controls, scene, combinations, parts }) {
  const row = element("div", { className: "elmlab-controls" });
  const caption = element("em");
  const picture = element("div");
  parent.append(row, picture, element("p", {}, caption));
  const view = scene.columns && new SceneView(picture);
  const show = (stored) => {
    caption.textContent = stored.caption.replaceAll("`", "");
    if (view) view.show(withParts(stored, parts));
    else picture.replaceChildren(element("img", { src: parts[stored.image], alt: stored.caption }));
  };
  const inputs = controls.map((control, position) =>
    storedControl(control, () => {
      if (combinations) return show(combinations[inputs.map((each) => each.position()).join()]);
      inputs.forEach((other, which) => which !== position && other.reset());
      show(control.scenes[inputs[position].position()]);
    }),
  );
  row.append(...inputs.map((input) => input.node));
  if (controls.length > 1 && !combinations) row.append(element("small", {}, ONE_AT_A_TIME));
  show(scene);
}

// In a notebook

/** Make the keyboard work in a lab's controls and panels. */
function correctControls(painter, signal) {
  const listen = (name, mend) => {
    const listener = (event) =>
      painter.closest(".elmlab-lab")?.contains(event.target) && mend(event);
    window.addEventListener(name, listener, { capture: true, signal });
  };
  // A click on a track moves the handle, but does not give it the focus.
  listen("pointerup", ({ target }) =>
    target
      .closest(".slider-container")
      ?.querySelector("[role=slider]")
      ?.focus({ preventScroll: true }),
  );
  // The readout of a slider over choices takes typing, but nothing reads what is typed.
  listen(
    "beforeinput",
    (event) => event.target.closest(".elmlab-choices") && event.preventDefault(),
  );
  // JupyterLab would take the arrow keys and the letters as shortcuts of its own.
  listen("keydown", (event) => {
    if (!event.target.matches("select, button, input, canvas")) return;
    event.target.toggleAttribute("data-lm-suppress-shortcuts", !isNotebookKey(event));
  });
}

async function render({ model, el }) {
  const painter = await model.widget_manager.get_model(model.get("painter_id"));
  const closing = new AbortController();
  correctControls(el, closing.signal);
  if (!painter.get("scene")) return () => closing.abort();
  const send = (edits) => {
    painter.set("edits", edits);
    painter.save_changes();
  };
  const view = new SceneView(el, new Editor(() => painter.get("edits"), send));
  const read = (name) => JSON.parse(painter.get(name));
  const show = () => view.show(withParts(read("scene"), { ...read("steady"), ...read("moving") }));
  const changes = "change:scene change:moving change:steady";
  painter.on(changes, show);
  show();
  el.addEventListener("elmlab-painted", () => el.classList.add("elmlab-painted"), { once: true });
  return () => {
    closing.abort();
    painter.off(changes, show);
    view.close();
  };
}

export default { render };
