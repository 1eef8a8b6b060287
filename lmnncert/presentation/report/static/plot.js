// Curves over the steps of a run, on a log scale. The legend reads them off at the slider's step, or the pointer's.

class LogPlot {
  /** Each curve has a name, a `kind` of line, and arrays x and y. A `flag` marks one step. A click calls `pick`. */
  constructor(id, curves, flag, pick) {
    Object.assign(this, { curves, flag, last: curves[0].x.at(-1), step: 0, left: 0, right: 0 });
    this.canvas = new Canvas(id, (width, height) => this.paint(width, height));
    this.cursor = line(0, 0, 0, 0, "cursor");
    this.place = html("p", { class: "note" });
    this.numbers = curves.map(() => html("span", { class: "number" }));
    const entries = curves.map((curve, c) =>
      legendEntry(line(-11, 0, 11, 0, `curve ${curve.kind}`), 22, html("span", {}, ...curve.name), this.numbers[c]));
    this.canvas.box.after(html("div", {}, this.place, html("ul", { class: "legend readout" }, ...entries)));
    this.canvas.box.addEventListener("pointermove", (event) => this.read(this.under(event)));
    this.canvas.box.addEventListener("pointerleave", () => this.read(this.step));
    this.canvas.box.addEventListener("click", (event) => pick(this.under(event)));
  }

  under(event) {
    const x = event.clientX - this.canvas.box.getBoundingClientRect().left, steps = this.curves[0].x;
    return steps[nearest(steps, ((x - this.left) / (this.right - this.left)) * this.last)];
  }

  show(step) {
    this.read((this.step = step));
  }

  read(step) {
    const beyond = step > this.last, x = this.X(step);
    fill(this.cursor, { x1: x, x2: x, visibility: beyond ? "hidden" : "visible" }, []);
    this.place.textContent = `At step ${whole(step)}:`;
    this.curves.forEach((curve, c) => {
      const i = nearest(curve.x, step), elsewhere = curve.x[i] === step ? "" : ` at ${whole(curve.x[i])}`;
      this.numbers[c].textContent = beyond ? "none" : figure(curve.y[i], 4) + elsewhere;
    });
  }

  X(step) {
    return this.left + (this.right - this.left) * (this.last ? step / this.last : 0.5);
  }

  /** The powers of ten that enclose every curve, and whether some value has no logarithm. */
  range() {
    let low = Infinity, high = -Infinity, zeros = false;
    for (const y of this.curves.flatMap((curve) => [...curve.y]).filter(Number.isFinite)) {
      if (y > 0) [low, high] = [Math.min(low, Math.log10(y)), Math.max(high, Math.log10(y))];
      else zeros = true;
    }
    if (low > high) [low, high] = [0, 1];
    return { low: Math.floor(low), high: Math.max(Math.ceil(high), Math.floor(low) + 1), zeros };
  }

  paint(width, height) {
    const { low, high, zeros } = this.range(), top = this.flag ? 22 : 10, bottom = height - 38;
    const floor = bottom - (zeros ? 22 : 0), level = (log) => floor - ((floor - top) * (log - low)) / (high - low);
    const Y = (y) => (y > 0 ? level(Math.log10(y)) : bottom);
    [this.left, this.right] = [axisRoom(low, high), width - 14];
    const { left, right } = this, parts = [line(left, bottom, right, bottom, "axis")];

    const decades = Math.max(roundStep(((high - low) * 26) / (floor - top)), 1);
    for (let k = Math.ceil(low / decades) * decades; k <= high; k += decades) {
      parts.unshift(line(left, level(k), right, level(k), "grid"), power(left - 6, level(k) + 4, k));
    }
    if (zeros) parts.push(text(left - 6, bottom + 4, "end", "", "≤ 0"));
    const stride = Math.max(roundStep((Math.max(this.last, 1) * 64) / (right - left)), 1);
    for (let t = 0; t <= this.last; t += stride) {
      const x = this.X(t);
      parts.push(line(x, bottom, x, bottom + 4, "axis"), text(x, bottom + 18, x > width - 34 ? "end" : "middle", "", whole(t)));
    }
    parts.push(text((left + right) / 2, height - 3, "middle", "", "step"));
    if (this.flag) {
      const x = this.X(this.flag.step);
      const { name, colour } = this.flag;
      parts.push(line(x, top - 5, x, bottom, `curve thin ${colour}`), text(x, 12, x > width / 2 ? "end" : "start", colour, name));
    }
    for (const { x, y, kind } of [...this.curves].reverse()) {
      const points = [...x.keys()].filter((i) => Number.isFinite(y[i])).map((i) => [this.X(x[i]), Y(y[i])]);
      if (!points.length) continue;
      const [cx, cy] = points.at(-1), path = points.map((point) => point.map((v) => v.toFixed(1))).join(" ");
      parts.push(svg("polyline", { points: path, class: `curve ${kind}` }), svg("circle", { cx, cy, r: 3, class: `solid ${kind}` }));
    }
    parts.push(fill(this.cursor, { y1: top, y2: bottom }, []));
    this.read(this.step);
    return { label: "A log plot over the steps. The legend gives each curve's value at the chosen step.", parts };
  }
}
