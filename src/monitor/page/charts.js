// Charts as SVG. A series is {name, tone}, where the tone is a class of page.css.

import { clock, element } from "./text.js";

const HEIGHT = 168;
const MARGIN = { left: 46, right: 4, top: 8, bottom: 22 };
const LANE = { label: 84, height: 30 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
const tip = (lines) => shape("title", {}, lines.join("\n"));
const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);

function legend(series) {
  return element("div", "legend", ...series.map((each) => element("span", `key ${each.tone}`, each.name)));
}

// Rules at round values, the last of which is not below `largest`.
function valueAxis(width, largest, format) {
  const power = 10 ** Math.floor(Math.log10(largest / 4));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each * 4 >= largest);
  const steps = Math.ceil(largest / step);
  const y = scale(0, steps * step, HEIGHT - MARGIN.bottom, MARGIN.top);
  const marks = Array.from({ length: steps + 1 }, (_, i) => i * step).flatMap((value) => [
    shape("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value) }),
    label(MARGIN.left - 6, y(value) + 4, "end", value ? format(value) : "0"),
  ]);
  return { y, marks };
}

function timeAxis(from, to, left, right, y) {
  return [label(left, y, "start", clock(from)), label(right, y, "end", clock(to))];
}

function spot(x, width, lines) {
  const height = HEIGHT - MARGIN.top - MARGIN.bottom;
  return shape("rect", { class: "spot", x, y: MARGIN.top, width, height }, tip(lines));
}

// `points` are {time, values}, with a value for each series. There are at least two.
export function lineChart(width, series, points, formatAxis, format) {
  const [from, to] = [points[0].time, points.at(-1).time];
  const x = scale(from, to, MARGIN.left, width - MARGIN.right);
  const { y, marks } = valueAxis(width, Math.max(4, ...points.flatMap((point) => point.values)), formatAxis);
  const traces = series.flatMap((each, i) => {
    const line = points.map((point) => `${x(point.time)},${y(point.values[i])}`).join(" ");
    return [
      shape("polygon", { class: `area ${each.tone}`, points: `${x(from)},${y(0)} ${line} ${x(to)},${y(0)}` }),
      shape("polyline", { class: `trace ${each.tone}`, points: line }),
    ];
  });
  const spots = points.slice(1).map((point, before) => {
    const left = x(points[before].time);
    const values = series.map((each, i) => `${each.name}: ${format(point.values[i])}`);
    return spot(left, x(point.time) - left, [clock(point.time), ...values]);
  });
  const times = timeAxis(from, to, x(from), x(to), HEIGHT - 6);
  return [shape("svg", { width, height: HEIGHT }, ...marks, ...times, ...traces, ...spots), legend(series)];
}

// `bars` are {time, title, values}, evenly spaced.
export function stackedBars(width, series, bars, format) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const { y, marks } = valueAxis(width, Math.max(0.004, ...bars.map((bar) => sum(bar.values))), format);
  const pitch = (width - MARGIN.left - MARGIN.right) / Math.max(bars.length, 12);
  const blocks = bars.flatMap((bar, at) => {
    const x = MARGIN.left + at * pitch;
    const stack = series.map((each, i) => {
      const top = y(sum(bar.values.slice(0, i + 1)));
      const height = y(0) - y(bar.values[i]);
      return shape("rect", { class: `block ${each.tone}`, x: x + pitch * 0.12, y: top, width: pitch * 0.76, height });
    });
    const values = series.map((each, i) => `${each.name}: ${format(bar.values[i])}`);
    return [...stack, spot(x, pitch, [bar.title, ...values])];
  });
  const right = MARGIN.left + bars.length * pitch;
  const times = timeAxis(bars[0].time, bars.at(-1).time, MARGIN.left, right, HEIGHT - 6).slice(0, bars.length < 6 ? 1 : 2);
  return [shape("svg", { width, height: HEIGHT }, ...marks, ...times, ...blocks), legend(series)];
}

// `lanes` are series with `spans` of {start, end, isPending, title}.
export function laneChart(width, lanes, now) {
  const from = Math.min(...lanes.flatMap((lane) => lane.spans.map((span) => span.start)));
  const x = scale(from, now, LANE.label, width - 4);
  const height = lanes.length * LANE.height + MARGIN.bottom;
  const rows = lanes.flatMap((lane, at) => {
    const middle = (at + 0.5) * LANE.height;
    const spans = lane.spans.map((span) => {
      const look = `block ${lane.tone}${span.isPending ? " pending" : ""}`;
      const length = Math.max(x(span.end) - x(span.start), 4);
      const place = { x: x(span.start), y: middle - 8, width: length, height: 16, rx: 2 };
      return shape("rect", { class: look, ...place }, tip([span.title]));
    });
    const rule = shape("line", { class: "grid", x1: LANE.label, x2: width, y1: middle, y2: middle });
    return [label(0, middle + 4, "start", lane.name), rule, ...spans];
  });
  return [shape("svg", { width, height }, ...rows, ...timeAxis(from, now, LANE.label, width, height - 6))];
}

// `parts` are [tone, amount], out of `whole`.
export function bar(whole, ...parts) {
  const spans = parts.map(([tone, amount]) => {
    const span = element("span", tone);
    span.style.width = `${(100 * amount) / (whole || 1)}%`;
    return span;
  });
  return element("div", "bar", ...spans);
}
