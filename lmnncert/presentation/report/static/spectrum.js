// Eigenvalues as bars, on a scale that is logarithmic on both sides of 0.

class Spectrum {
  constructor(scene, keys) {
    Object.assign(this, { scene, canvas: new Canvas("spectrum", (width, height) => this.paint(width, height)) });
    const entries = keys.map(([kind, ...name]) =>
      legendEntry(svg("rect", { x: -5, y: -5, width: 10, height: 10, class: kind }), 12, html("span", {}, ...name)));
    if (entries.length) this.canvas.box.after(html("ul", { class: "legend" }, ...entries));

    // One scale serves every frame, so that the bars can be compared as the slider moves.
    const all = scene.frames.flatMap((frame) => [frame.before, frame.after]).flatMap((side) => this.read(side));
    const logs = all.filter((value) => value).map((value) => Math.log10(Math.abs(value)));
    const deepest = all.reduce((least, value) => Math.min(least, value), 0);
    this.high = logs.length ? Math.ceil(logs.reduce((a, b) => Math.max(a, b))) : 0;
    this.low = logs.length ? Math.floor(logs.reduce((a, b) => Math.min(a, b))) - 1 : -1;
    this.deep = deepest ? Math.ceil(Math.log10(-deepest)) : this.low;
  }

  /** The eigenvalues, with those at rounding level as 0. */
  read(side) {
    const values = side ? [...doubles(side.values)] : [], size = Math.max(...values.map(Math.abs));
    return values.map((value) => (Math.abs(value) > this.scene.noise * size ? value : 0));
  }

  show(frame) {
    this.frame = frame;
    this.canvas.draw();
  }

  words() {
    const { before, after } = this.frame, { ranks } = this.scene, said = [];
    const negatives = (side) => side.negative
      ? `${counted(side.negative, "negative eigenvalue")}, down to ${figure(this.read(side).at(-1), 3)}`
      : "no negative eigenvalue beyond rounding";
    if ("step" in this.frame) {
      if (before) said.push(`Before clipping, step ${whole(this.frame.step)} has ${negatives(before)}.`);
      if (this.scene.frames.every((frame) => frame.before?.negative === 0)) said.push("Nor has any other pictured step.");
      if (after.negative) said.push(`The stored matrix has ${negatives(after)}.`);
    } else {
      said.push(`This matrix has ${negatives(after)}.`);
    }
    if (ranks.length < ranks.at(-1)) said.push(`The bars are ${ranks.length} of all ${whole(ranks.at(-1))}, evenly spaced.`);
    return said.join(" ");
  }

  paint(width, height) {
    const { frame, low, high, deep } = this, { ranks } = this.scene;
    byId("spectrum-note").textContent = "";
    if (!frame.after) return blank(width, height, "These eigenvalues are too large to draw.");
    const left = axisRoom(low, high) + 10, top = 10, bottom = height - 42, decade = (bottom - top) / (high + deep - 2 * low);
    const zero = top + decade * (high - low), slot = (width - left) / ranks.length;
    const Y = (value) => (value ? zero - Math.sign(value) * decade * (Math.log10(Math.abs(value)) - low) : zero);

    const parts = [], stride = Math.ceil(22 / decade);
    for (const [sign, most] of [[1, high], [-1, deep]]) {
      for (let k = most; (k - low) * decade >= 16; k -= stride) {
        const y = zero - sign * decade * (k - low);
        parts.push(line(left, y, width, y, "grid"), power(left - 6, y + 4, k, sign < 0 ? "−" : ""));
      }
    }
    const [before, after] = [frame.before, frame.after].map((side) => this.read(side));
    const thick = Math.min(slot * (before.length ? 0.36 : 0.6), 26);
    const bar = (x, value, kind) => {
      const tall = Math.max(Math.abs(Y(value) - zero), 3);
      return svg("rect", { x, y: value ? Math.min(Y(value), zero) : zero - 1.5, width: thick, height: tall, class: kind });
    };
    ranks.forEach((rank, r) => {
      const x = left + slot * (r + 0.5), kind = after[r] < 0 ? "solid red" : "solid blue";
      if (before.length) parts.push(bar(x - thick - 0.5, before[r], "solid amber"), bar(x + 0.5, after[r], kind));
      else parts.push(bar(x - thick / 2, after[r], kind));
      if (r % Math.ceil(34 / slot) === 0) parts.push(text(x, bottom + 20, "middle", "", rank));
    });
    parts.push(line(left, zero, width, zero, "axis"), text(left - 6, zero + 4, "end", "", "0"));
    parts.push(text((left + width) / 2, height - 4, "middle", "", "eigenvalues, largest first"));
    const label = (byId("spectrum-note").textContent = this.words());
    return { label, parts };
  }
}
