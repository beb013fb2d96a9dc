// Elements and quantities. Whatever comes from the server becomes a text node, and never markup.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const count = (number) => Math.round(number).toLocaleString("en-US");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const rate = (number) => (number > 0 && number < 10 ? number.toFixed(1) : count(number));
export const clock = (time) => new Date(time * 1000).toLocaleTimeString("en-GB");

export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  let unit = 0;
  for (; bytes >= 1023.5 && unit < units.length - 1; unit++) bytes /= 1024;
  return `${bytes.toFixed(unit && bytes < 99.95 ? 1 : 0)} ${units[unit]}`;
}

export function duration(seconds) {
  const whole = Math.round(seconds);
  if (seconds <= 0) return "0 s";
  if (seconds < 0.9995) return `${Number((seconds * 1000).toPrecision(seconds < 0.1 ? 2 : 3))} ms`;
  if (seconds < 59.95) return `${Number(seconds.toFixed(1))} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  if (whole < 86400) return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
  return `${Math.floor(whole / 86400)} d ${Math.floor(whole / 3600) % 24} h`;
}

export const nothing = (message) => element("p", "empty", message);

// Each column is [heading, class, what it shows of a row].
export function table(rows, columns, whenEmpty) {
  if (!rows.length) return nothing(whenEmpty);
  const line = (tag, show) => element("tr", "", ...columns.map((column) => element(tag, column[1], show(column))));
  const head = line("th", (column) => column[0]);
  const body = rows.map((row) => line("td", (column) => column[2](row)));
  return element("table", "", element("thead", "", head), element("tbody", "", ...body));
}
