// The data, and small tools. Names reach the page only as text nodes and property values.
// Times are whole milliseconds.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const labels = data.behaviours.map(([name]) => name);
const kinds = new Map(data.behaviours.map(([name, kind]) => [name, kind]));

// The model's behaviours, then those that reviewers' labels now hold, with their places.
const behaviours = new Map(labels.map((name, place) => [name, place]));

function h(tag, { style, aria, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const [key, value] of Object.entries(style ?? {})) element.style.setProperty(key, value);
  for (const [key, value] of Object.entries(aria ?? {})) element.setAttribute(`aria-${key}`, value);
  return fill(element, children);
}

function fill(element, children) {
  element.replaceChildren();
  for (const child of children.flat(3)) if (child) element.append(child);
  return element;
}

const words = (name) => name.replaceAll("_", " ");
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(100 * part) / whole}%`;
const score = (thousandths) => (thousandths / 1000).toFixed(2);
const colourOf = (name) => data.colours[behaviours.get(name) % data.colours.length];
const swatch = (name) => h("i", { className: "swatch", style: { background: colourOf(name) } });
const link = (text, onclick) => h("button", { className: "link", onclick }, text);
const byName = new Intl.Collator("en", { numeric: true }).compare;
const sameLabels = (a, b) => a.length === b.length && a.every((name) => b.includes(name));

function inkOn(colour) {
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.299 * r + 0.587 * g + 0.114 * b > 140 ? "#000" : "#fff";
}

function clock(ms) {
  const tenths = Math.round(ms / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function duration(ms) {
  const [size, unit] = ms < 120e3 ? [1e3, "s"] : ms < 7200e3 ? [60e3, "min"] : [3600e3, "h"];
  return `${(ms / size).toFixed(1)} ${unit}`;
}

let toastTimer;
function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 3500);
}

// Unlike a toast, it stays until it is called off with no text.
function alarm(id, text = "") {
  Object.assign($(id), { textContent: text, hidden: !text });
}

// What a reload must not forget. It belongs to this tab, and the page works without it.
const memoryKey = (name) => `apezoo ${location.pathname} ${name}`;
function remember(name, value) {
  try {
    sessionStorage.setItem(memoryKey(name), JSON.stringify(value));
  } catch {}
}
function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(memoryKey(name)));
  } catch {
    return null;
  }
}

// Actions wait their turn, so each sees what the one before it saved. Keys and clicks that were
// waiting behind a refusal or a delay were meant for another view, and are dropped.
const turns = { last: Promise.resolve(), waiting: 0, upsets: 0 };
const LONG_WAIT = 1500;
function inTurn(act, droppable = true) {
  const [upsets, asked] = [turns.upsets, performance.now()];
  document.body.dataset.waiting = ++turns.waiting;
  turns.last = turns.last.then(async () => {
    try {
      if (!droppable || (upsets === turns.upsets && performance.now() - asked < LONG_WAIT)) await act();
    } catch (error) {
      turns.upsets++;
      alarm("fault", error.message);
      if (!(error instanceof Refusal)) console.error(error);
    }
    document.body.dataset.waiting = --turns.waiting;
  });
  return turns.last;
}

class Refusal extends Error {}

// The second click of a double click would land on the next item, which nobody has seen.
const onSingleClick = (act) => (event) => event.detail > 1 || inTurn(() => act(event));

// Only one page of a long list is ever in the document.
const PAGE_SIZE = 50;
function paged(bar, items, page, draw) {
  const first = page * PAGE_SIZE;
  const shown = items.slice(first, first + PAGE_SIZE);
  const turn = (text, to, disabled) =>
    h("button", { disabled, onclick: () => paged(bar, items, to, draw) }, text);
  const range = [first + 1, first + shown.length, items.length].map((n) => n.toLocaleString("en"));
  bar.hidden = items.length <= PAGE_SIZE;
  fill(bar, [
    turn("Previous", page - 1, page === 0),
    `${range[0]}–${range[1]} of ${range[2]}`,
    turn("Next", page + 1, first + PAGE_SIZE >= items.length),
  ]);
  draw(shown);
}

function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", {}, heading)),
  );
  return h(
    "table",
    {},
    h("thead", {}, head),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", {}, row)),
    ),
  );
}

function downloadCsv(name, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    // The apostrophe keeps a spreadsheet from running it; apezoo's readers remove it again.
    const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  // Excel reads accents rightly only after a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}
