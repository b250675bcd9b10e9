// The parts of the painter that need no page. tests/browser has the rest.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

// Node would take a .js file for a module only with "type" in package.json. That setting would also
// apply to JupyterLab's own scripts in .venv, and break them.
const source = readFileSync(new URL("../../elmlab/teaching/painter.js", import.meta.url), "base64");
const { Editor, arrange, nearest, rowPlaces, themed } = await import(
  `data:text/javascript;base64,${source}`
);

const measure = (text) => 7 * text.length;
const axis = (...places) => ({ label: "x", ticks: places.map((place) => [place, "−1"]) });
const plane = { title: "a\nb", square: true, x: axis(0, 1000), y: axis(0, 1000), marks: [] };
const chart = { title: "c", square: false, x: axis(0, 500), y: axis(0, 500), marks: [] };
const laidOut = (room, ...columns) => arrange({ columns, height: 400 }, room, measure);

test("two planes of 400 px fit side by side in a small window", () => {
  const boxes = laidOut(848, [plane], [plane]).flat();
  for (const { plot } of boxes) assert.deepEqual([plot.width, plot.height], [400, 400]);
  assert.ok(boxes[0].width + boxes[1].width <= 848);
});

test("a stack is as tall as the main panel", () => {
  const [[main], stack] = laidOut(848, [plane], [chart, chart]);
  assert.ok(Math.abs(stack[0].height + stack[1].height - main.height) <= 2);
});

test("at any width, every plot lies inside its canvas, and none sticks out", () => {
  for (let room = 220; room < 2000; room += 37) {
    for (const columns of [[[plane]], [[chart], [chart], [plane]], [[plane], [plane, chart]]]) {
      const boxes = laidOut(room, ...columns);
      const widths = boxes.map(([first]) => first.width);
      assert.ok(widths.every((width) => width === room) || widths.reduce((a, b) => a + b) <= room);
      assert.ok(boxes[0][0].plot.width >= Math.min(400, room - 60));
      for (const { width, height, plot } of boxes.flat()) {
        assert.ok(plot.width > 100 && plot.left + plot.width <= width);
        assert.ok(plot.height > 100 && plot.top + plot.height <= height);
      }
    }
  }
});

test("a dark theme turns greys round, and leaves other colours", () => {
  assert.equal(themed("#000000", false), "rgb(0,0,0)");
  assert.equal(themed("#000000", true), "rgb(240,240,240)");
  assert.equal(themed("#009e73", true), "rgb(0,158,115)");
});

test("a point is found from nearby, and a line of a heatmap from anywhere along it", () => {
  const size = { width: 400, height: 400 };
  const points = { kind: "points", rows: [7, 8], x: [100, 115], y: [100, 100] };
  const dots = rowPlaces({ marks: [points, { kind: "lines", x: [110], y: [100] }] });
  assert.equal(nearest(dots, { x: 110, y: 100 }, size).row, 8);
  assert.equal(nearest(dots, { x: 150, y: 100 }, size), undefined);
  const rows = [...Array(50).keys()].map((line) => 100 + line);
  const lines = rowPlaces({ marks: [{ kind: "field", rows, x: [0, 1000], y: [0, 1000] }] });
  assert.equal(nearest(lines, { x: 990, y: 45 }, size).row, 102);
});

function editing() {
  const state = { edits: {} };
  const editor = new Editor(
    () => state.edits,
    (edits) => (state.edits = edits),
  );
  const sent = {
    names: ["a", "b"],
    table: [
      [-1, 0, 0],
      [1, 1, 1],
    ],
  };
  return { state, editor, rows: () => editor.rows(sent) };
}

test("edits are in the units of the data, and stay inside the square", () => {
  const { state, editor, rows } = editing();
  editor.add({ x: 750, y: 250 });
  editor.put(rows()[0], { x: -80, y: 1200 });
  assert.deepEqual(state.edits, { new0: [0.5, -0.5, 1], a: [-1, 1, 0] });
});

test("the last row of a class stays, even before the kernel has answered", () => {
  const { editor, rows } = editing();
  editor.add({ x: 0, y: 0 });
  assert.equal(editor.remove(rows()[1], rows()), true);
  assert.equal(editor.remove(rows()[1], rows()), false);
  assert.deepEqual(
    rows().map((row) => row.name),
    ["a", "new0"],
  );
});
