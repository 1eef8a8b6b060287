"use strict";
// What every figure needs. Text enters the page only as text nodes, so a label can never become markup.

const byId = (id) => document.getElementById(id);
const all = (query, root = document) => [...root.querySelectorAll(query)];

function unpack(base64, Type) {
  return new Type(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer);
}
const doubles = (base64) => unpack(base64, Float64Array);
const shorts = (base64) => unpack(base64, Int16Array);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

// A parsed <svg> tells its own namespace.
const SVG = document.querySelector("svg").namespaceURI;
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

const text = (x, y, anchor, kind, ...children) => svg("text", { x, y, "text-anchor": anchor, class: kind }, ...children);
const line = (x1, y1, x2, y2, kind) => svg("line", { x1, y1, x2, y2, class: kind });
const matrix = (t) => html("span", {}, html("i", {}, "M"), html("sub", {}, t));
const whole = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

function figure(x, digits = 6) {
  if (!Number.isFinite(x)) return "out of range";
  const near = Number(x.toPrecision(digits)), size = Math.abs(near);
  const plain = size === 0 || (size >= 1e-4 && size < 10 ** Math.max(digits, 5));
  return (plain ? String(near) : near.toExponential()).replaceAll("-", "−");
}

/** Enough digits to show two numbers apart, with one more to show by how much. */
function digitsToPart(a, b, least = 3) {
  let digits = least;
  while (a !== b && digits < 16 && figure(a, digits - 1) === figure(b, digits - 1)) digits++;
  return digits;
}

/** The label of ±10^k on an axis. */
function power(x, y, k, sign = "") {
  if (k >= -2 && k <= 3) return text(x, y, "end", "", sign + 10 ** Math.max(k, 0) / 10 ** Math.max(-k, 0));
  return text(x, y, "end", "", `${sign}10`, svg("tspan", { dy: -5, "font-size": 10 }, String(k).replace("-", "−")));
}

/** The width of the labels from 10^low to 10^high. */
const axisRoom = (low, high) => (Math.max(-low, high) < 100 ? 46 : 54);

/** The least of 1, 2, 5, 10, 20, ... times a power of ten that is at least x. */
function roundStep(x) {
  const unit = 10 ** Math.floor(Math.log10(x));
  return unit * [1, 2, 5, 10].find((m) => m * unit >= x * (1 - 1e-9));
}

/** A picture at the true size of its box, so that its text stays readable at any width. */
class Canvas {
  constructor(id, paint) {
    this.box = byId(id);
    this.paint = paint;
    this.root = this.box.appendChild(svg("svg", { role: "img" }));
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.box;
    if (!width) return;
    const { label, parts } = this.paint(width, height);
    this.root.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.root.setAttribute("aria-label", label);
    this.root.replaceChildren(...parts);
  }
}

/** Keeps room in an element for the longest of its texts, so that nothing below moves as they change. */
function reserve(element, texts, spare = 0) {
  const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "");
  element.dataset.longest = longest + " mm".repeat(spare);
  const place = html("span");
  element.replaceChildren(place);
  return place;
}
const SPARE = 3; // a shorter sentence may still wrap into more lines

/** Calls `store`, unless the browser keeps nothing for local files. */
function inStorage(store) {
  try {
    return store(sessionStorage);
  } catch {
    return null;
  }
}

const blank = (width, height, label) => ({ label, parts: [text(width / 2, height / 2, "middle", "", label)] });

function legendEntry(swatch, width, ...children) {
  const icon = svg("svg", { width, height: 14, viewBox: `${-width / 2} -7 ${width} 14`, "aria-hidden": true }, swatch);
  return html("li", {}, icon, ...children);
}

/** The index of the entry of a sorted array that is nearest to x. */
function nearest(sorted, x) {
  let low = 0, high = sorted.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= x) low = middle;
    else high = middle;
  }
  return x - sorted[low] <= sorted[high] - x ? low : high;
}
