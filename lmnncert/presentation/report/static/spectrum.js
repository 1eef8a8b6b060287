// Eigenvalues as bars, on a scale that is logarithmic on both sides of 0.

class Spectrum {
  constructor(scene, keys) {
    Object.assign(this, { scene, canvas: new Canvas("spectrum", (width, height) => this.paint(width, height)) });
    this.neverClips = scene.frames.every((frame) => frame.before?.negative === 0);
    this.anyWrong = scene.frames.some((frame) => this.wrong(frame).length);
    this.note = reserve(byId("spectrum-note"), scene.frames.map((frame) => this.words(frame)), SPARE);
    if (this.anyWrong) keys = [...keys, ["solid red", "stored, and wrong"], ["solid green", "the right value"]];
    const entries = keys.map(([kind, ...name]) =>
      legendEntry(svg("rect", { x: -5, y: -5, width: 10, height: 10, class: kind }), 12, html("span", {}, ...name)));
    if (entries.length) this.canvas.box.after(html("ul", { class: "legend" }, ...entries));

    // One scale serves every frame, so that the bars can be compared as the slider moves.
    const values = scene.frames.flatMap((frame) => [frame.before, frame.after]).flatMap((side) => this.read(side));
    const logs = values.filter((value) => value).map((value) => Math.log10(Math.abs(value)));
    const deepest = values.reduce((least, value) => Math.min(least, value), 0);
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

  /** Where the stored eigenvalues are not the clipped ones, the worst first. Only a step that `misses` has any. */
  wrong(frame) {
    if (!frame.misses || !frame.before || !frame.after) return [];
    const [before, after] = [frame.before, frame.after].map((side) => this.read(side));
    const blur = Math.max(frame.allowed, this.scene.noise * Math.max(...before.map(Math.abs)));
    const error = ({ stored, right }) => Math.abs(stored - right);
    const pairs = after.map((stored, r) => ({ r, stored, right: Math.max(before[r], 0) }));
    return pairs.filter((one) => error(one) > blur).sort((a, b) => error(b) - error(a));
  }

  words(frame) {
    if (!frame.after) return "";
    const { before, after } = frame, { ranks } = this.scene, wrong = this.wrong(frame), said = [];
    const negatives = (side) => side.negative
      ? `${counted(side.negative, "negative eigenvalue")}, down to ${figure(this.read(side).at(-1), 3)}`
      : "no negative eigenvalue beyond rounding";
    if (wrong.length) {
      const [{ r, stored, right }] = wrong, digits = digitsToPart(stored, right);
      said.push(`Eigenvalue ${ranks[r]} is ${figure(stored, digits)}, where the exact step gives ${figure(right, digits)}.`);
      if (wrong.length > 1) said.push(`In all, ${wrong.length} of those drawn are wrong.`);
    } else if (frame.misses && before) {
      said.push("The eigenvalues that are drawn look right, so the miss lies elsewhere in the matrix.");
    }
    if ("step" in frame) {
      if (before) said.push(`Before clipping, step ${whole(frame.step)} has ${negatives(before)}.`);
      if (this.neverClips) said.push("Nor has any other pictured step.");
      if (after.negative) said.push(`The stored matrix has ${negatives(after)}.`);
    } else {
      said.push(`This matrix has ${negatives(after)}.`);
    }
    if (ranks.length < ranks.at(-1)) said.push(`The bars are ${ranks.length} of all ${whole(ranks.at(-1))}, evenly spaced.`);
    return said.join(" ");
  }

  paint(width, height) {
    const { frame, low, high, deep } = this, { ranks } = this.scene;
    this.note.textContent = "";
    if (!frame.after) return blank(width, height, "These eigenvalues are too large to draw.");
    const left = axisRoom(low, high) + 10, top = this.anyWrong ? 44 : 10, bottom = height - 42, decade = (bottom - top) / (high + deep - 2 * low);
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
    const wrong = this.wrong(frame), across = !before.length ? 1 : this.anyWrong ? 3 : 2;
    const thick = Math.min((slot * 0.76) / across, 26);
    const bar = (x, value, kind) => {
      const tall = Math.max(Math.abs(Y(value) - zero), 3);
      return svg("rect", { x, y: value ? Math.min(Y(value), zero) : zero - 1.5, width: thick - 1, height: tall, class: kind });
    };
    ranks.forEach((rank, r) => {
      const x = left + slot * (r + 0.5), mistake = wrong.find((one) => one.r === r);
      const bars = [[after[r], mistake || after[r] < 0 ? "solid red" : "solid blue"]];
      if (before.length) bars.unshift([before[r], "solid amber"]);
      if (mistake) bars.push([mistake.right, "solid green"]);
      parts.push(...bars.map(([value, kind], k) => bar(x + thick * (k - bars.length / 2), value, kind)));
      if (mistake && mistake === wrong[0]) parts.push(svg("rect", { x: x - slot / 2, y: top - 4, width: slot - 1, height: bottom - top + 8, rx: 4, class: "culprit" }));
      if (r % Math.ceil(34 / slot) === 0) parts.push(text(x, bottom + 20, "middle", "", rank));
    });
    if (wrong.length) {
      const [{ r, stored, right }] = wrong, digits = digitsToPart(stored, right), late = 2 * r >= ranks.length - 1;
      const [x, anchor] = late ? [left + slot * (r + 1) - 2, "end"] : [left + slot * r, "start"];
      parts.push(text(x, 13, anchor, "red", `stored: ${figure(stored, digits)}`), text(x, 32, anchor, "green", `right: ${figure(right, digits)}`));
    }
    parts.push(line(left, zero, width, zero, "axis"), text(left - 6, zero + 4, "end", "", "0"));
    parts.push(text((left + width) / 2, height - 4, "middle", "", "eigenvalues, largest first"));
    const label = (this.note.textContent = this.words(frame));
    return { label, parts };
  }
}
