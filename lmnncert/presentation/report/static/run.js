// The plots of a run, and the slider over its steps.

const PLAY_MILLISECONDS = 90;
const subscripted = (before, name, index, after = "") => [before, html("i", {}, name), html("sub", {}, index), after];

function plotRun(run, columns) {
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
  if (drawn.length) new LogPlot("gap-plot", drawn, run.flag?.step < run.with_gap ? run.flag : null);
  new LogPlot("gradient-plot", [
    { name: subscripted("", "B", "data"), kind: "dashed purple", x, y: x.map(() => run.B ?? NaN) },
    { name: subscripted("‖", "G", "t", "‖"), kind: "thin blue", x, y: columns.G_norm },
  ], run.flag);
}

class Stepper {
  constructor(run, columns, scene) {
    Object.assign(this, { run, columns, frames: scene.frames, slider: byId("slider"), scene: new Scene(scene) });
    this.pictured = scene.frames.map((frame) => frame.step);
    this.last = columns.step.length - 1;
    this.spectrum = new Spectrum(scene, [
      ["solid amber", ...subscripted("before: ", "M", "t"), ...subscripted(" − ", "η", "t"), ...subscripted("", "G", "t")],
      ["solid blue", ...subscripted("after: the stored ", "M", "t+1")],
    ]);
    const clips = scene.frames.filter((frame) => frame.before?.negative).map((frame) => frame.step);
    byId("to-clip").hidden = !clips.length;
    const moves = {
      back: () => this.index - 1,
      forward: () => this.index + 1,
      "to-best": () => nearest(columns.step, run.best),
      "to-clip": () => nearest(columns.step, clips.find((t) => t > columns.step[this.index]) ?? clips[0]),
      "to-failure": () => nearest(columns.step, run.flag.step),
    };
    for (const [id, move] of Object.entries(moves)) byId(id)?.addEventListener("click", () => this.jump(move()));
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    byId("play").addEventListener("click", () => (this.timer ? this.pause() : this.play()));
    this.show(run.flag ? moves["to-failure"]() : 0);
  }

  jump(index) {
    this.pause();
    this.show(Math.min(Math.max(index, 0), this.last));
  }

  /** Goes from picture to picture. */
  play() {
    if (this.index === this.last) this.show(0);
    byId("play").textContent = "Pause";
    this.timer = setInterval(() => {
      const next = this.pictured.find((t) => t > this.columns.step[this.index]);
      if (next === undefined) this.pause();
      else this.show(nearest(this.columns.step, next));
    }, PLAY_MILLISECONDS);
  }

  pause() {
    this.timer = clearInterval(this.timer);
    byId("play").textContent = "Play";
  }

  show(index) {
    const { run, columns } = this;
    const step = Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[index]]));
    const t = step.step, frame = this.frames[nearest(this.pictured, t)];
    this.slider.value = this.index = index;
    this.slider.setAttribute("aria-valuetext", `step ${t}`);
    byId("step").textContent = whole(t);
    byId("step-note").replaceChildren(
      "From ", matrix(t), " to ", matrix(t + 1), ` with step size ${figure(step.eta, 4)}, `,
      html("i", {}, "F"), ` goes from ${figure(step.F, 7)} to ${figure(step.F_next, 7)}.`,
      t === run.flag?.step ? html("b", { class: run.flag.colour }, ` ${run.flag.note}`) : "",
      ...(t === run.best ? [" ", matrix(t), " is the best iterate."] : []),
      frame.step === t && frame.kinks ? ` ${counted(frame.kinks, "hinge")} went the other way.` : "",
      frame.step === t ? "" : ` The pictures are of step ${whole(frame.step)}, the nearest that has any.`,
    );
    const lowest = frame.step === t ? this.spectrum.read(frame.after).at(-1) : undefined;
    showInequalities(run, { ...step, lowest });
    if (frame === this.frame) return;
    this.frame = frame;
    this.scene.show(frame.picture, () => matrix(frame.step));
    this.spectrum.show(frame);
  }
}
