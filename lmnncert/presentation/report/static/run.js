// The plots of a run, and the sliders over its steps.

const PLAY_MILLISECONDS = 90;
const subscripted = (before, name, index, after = "") => [before, html("i", {}, name), html("sub", {}, index), after];

function plotRun(run, columns, pick) {
  // Where Z is an iterate, its F and F(Z) differ by rounding, which would stretch the axis by many decades.
  const noise = run.optimum ? 0 : 1e-10 * Math.abs(run.base), x = columns.step;
  const above = (F) => F.map((value) => value - (run.base ?? NaN)).map((gap) => (Math.abs(gap) < noise ? 0 : gap));
  const gaps = [
    { name: ["theorem's bound"], kind: "dashed purple", x, y: columns.theorem },
    { name: ["ledger bound"], kind: "dashed amber", x, y: columns.ledger },
    { name: ["weighted average"], kind: "dotted green", x: doubles(run.average.step), y: above(doubles(run.average.F)) },
    { name: ["best so far"], kind: "blue", x, y: above(columns.best) },
    { name: ["each iterate"], kind: "thin grey", x, y: above(columns.F) },
  ];
  const cut = (curve) => ({ ...curve, x: curve.x.filter((t) => t < run.with_gap) });
  const drawn = gaps.map(cut).filter(({ x, y }) => x.length && y).map((curve) => ({ ...curve, y: curve.y.slice(0, curve.x.length) }));
  const slopes = [
    { name: subscripted("", "B", "data"), kind: "dashed purple", x, y: x.map(() => run.B ?? NaN) },
    { name: subscripted("‖", "G", "t", "‖"), kind: "thin blue", x, y: columns.G_norm },
  ];
  const plots = [new LogPlot("gradient-plot", slopes, run.flag, pick)];
  if (drawn.length) plots.push(new LogPlot("gap-plot", drawn, run.flag?.step < run.with_gap ? run.flag : null, pick));
  return plots;
}

/** Holds the chosen step. Each section's slider moves it, and everything on the page follows. */
class Stepper {
  constructor(run, columns, scene) {
    Object.assign(this, { run, columns, frames: scene.frames, sliders: all("[type=range]"), scene: new Scene(scene) });
    this.pictured = scene.frames.map((frame) => frame.step);
    this.last = columns.step.length - 1;
    const place = (t) => nearest(columns.step, t), steps = [...columns.step.keys()].map((index) => this.step(index));
    for (const frame of scene.frames) {
      const { allowed, miss, index } = steps[place(frame.step)];
      Object.assign(frame, { allowed, misses: miss > allowed && badge(run, "update", index).broken });
    }
    this.spectrum = new Spectrum(scene, [
      ["solid amber", ...subscripted("before: ", "M", "t"), ...subscripted(" − ", "η", "t"), ...subscripted(" ", "G", "t")],
      ["solid blue", ...subscripted("after: the stored ", "M", "t+1")],
    ]);
    this.cards = all("[data-inequality]").map((item) => new Card(item, run, steps));
    this.plots = byId("gradient-plot") ? plotRun(run, columns, (t) => this.jump(place(t))) : [];
    const sentences = steps.map((step) => this.describe(step, (t) => `M${t}`).join(""));
    this.notes = all(".step-note").map((note) => reserve(note, sentences, SPARE));
    this.numbers = all(".step").map((number) => reserve(number, [whole(columns.step.at(-1))]));

    const clips = scene.frames.filter((frame) => frame.before?.negative).map((frame) => frame.step);
    for (const button of all(".to-clip")) button.hidden = !clips.length;
    const moves = {
      back: () => this.index - 1,
      forward: () => this.index + 1,
      "to-best": () => place(run.best),
      "to-clip": () => place(clips.find((t) => t > columns.step[this.index]) ?? clips[0]),
      "to-failure": () => place(run.flag.step),
    };
    for (const [name, move] of Object.entries(moves)) {
      for (const button of all(`.${name}`)) button.addEventListener("click", () => this.jump(move()));
    }
    for (const slider of this.sliders) slider.addEventListener("input", () => this.jump(slider.valueAsNumber));
    for (const button of all(".play")) button.addEventListener("click", () => (this.timer ? this.pause() : this.play()));
    this.jump(Number(inStorage((storage) => storage.getItem(run.name)) ?? (run.flag ? place(run.flag.step) : this.last)));
  }

  step(index) {
    return Object.fromEntries([["index", index], ...Object.entries(this.columns).map(([name, column]) => [name, column[index]])]);
  }

  jump(index) {
    this.pause();
    this.show(Math.min(Math.max(index, 0), this.last));
  }

  /** Goes from picture to picture. */
  play() {
    if (this.index === this.last) this.show(0);
    for (const button of all(".play")) button.textContent = "Pause";
    this.timer = setInterval(() => {
      const next = this.pictured.find((t) => t > this.columns.step[this.index]);
      if (next === undefined) this.pause();
      else this.show(nearest(this.columns.step, next));
    }, PLAY_MILLISECONDS);
  }

  pause() {
    this.timer = clearInterval(this.timer);
    for (const button of all(".play")) button.textContent = "Play";
  }

  /** The parts of a sentence about a step. `name` writes an iterate. */
  describe({ step: t, eta, F, F_next }, name) {
    const { run } = this, frame = this.frames[nearest(this.pictured, t)], digits = digitsToPart(F, F_next, 7);
    return [
      "From ", name(t), " to ", name(t + 1), ` with step size ${figure(eta, 4)}, F goes from ${figure(F, digits)} to ${figure(F_next, digits)}.`,
      ...(t === run.best ? [" ", name(t), " is the best iterate."] : []),
      frame.step === t && frame.kinks ? ` ${counted(frame.kinks, "hinge")} went the other way.` : "",
      frame.step === t ? "" : ` The pictures are of step ${whole(frame.step)}.`,
      t === run.flag?.step ? ` ${run.flag.note}` : "",
    ];
  }

  show(index) {
    const step = this.step(index), t = step.step, frame = this.frames[nearest(this.pictured, t)];
    this.index = index;
    inStorage((storage) => storage.setItem(this.run.name, index));
    for (const slider of this.sliders) Object.assign(slider, { value: index, ariaValueText: `step ${t}` });
    for (const number of this.numbers) number.textContent = whole(t);
    for (const note of this.notes) {
      const parts = this.describe(step, matrix), flagged = html("b", { class: this.run.flag?.colour ?? "" }, parts.pop());
      note.replaceChildren(...parts, flagged);
    }
    for (const card of this.cards) card.show(step);
    for (const plot of this.plots) plot.show(t);
    if (frame === this.frame) return;
    this.frame = frame;
    this.scene.show(frame.picture, () => matrix(frame.step));
    this.spectrum.show(frame);
  }
}
