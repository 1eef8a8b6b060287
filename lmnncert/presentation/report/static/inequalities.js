// The inequalities of one step, with the run's numbers under their terms.

const SMALL_TERMS = ["residual", "lowest", "lift", "rounding", "kappa"];
const REPLACED = "over by rounding: W takes its place";

function termsOf(run, step) {
  const { F, F_next, kappa } = step, F_Z = run.F_Z ?? NaN;
  return {
    ...step,
    F_Z,
    B: run.B,
    tolerance: run.tolerance,
    lift: run.checks.psd === "proved" ? 0 : -step.lift,
    tangent: F_Z - F + kappa - step.convexity,
    tangent_next: F_next - F + kappa - step.convexity_next,
    progress: 2 * step.eta * (F - F_Z),
    rounding: 2 * step.epsilon * (run.trace_Z ?? NaN),
  };
}

/** What the checker decided of this step. The floats on the page have no say in it. */
function outcome(run, check, t, last) {
  const { failure } = run, status = run.checks[check];
  if (check === "guarantee" && t < last) return ["", "checked at the last step"];
  if (check === "guarantee" && status === "within_tolerance") return [status, REPLACED];
  if (check === "guarantee" && status === "refuted") return ["fails", "the checker: fails"];
  if (failure?.check === check && failure.step === t) return ["fails", "the checker: fails"];
  if (status === "proved") return ["holds", "the checker: holds"];
  if (status === "within_tolerance") return [status, "the checker: within tolerance"];
  if (failure?.check === "update" && t < failure.step) return ["within_tolerance", "the checker: within tolerance"];
  return ["", check === failure?.check ? "after the first failure" : "fails at some step"];
}

function showInequalities(run, step, last) {
  const terms = termsOf(run, step);
  const slacks = { ...step, gradient_bound: (run.B ?? NaN) - step.G_norm, guarantee: step.limit - step.W };
  const reversed = { update: step.residual > run.tolerance, guarantee: step.W > step.limit };
  for (const item of document.querySelectorAll("[data-inequality]")) {
    const { inequality, check } = item.dataset, [kind, words] = outcome(run, check, step.step, last);
    for (const place of item.querySelectorAll("[data-term]")) {
      const name = place.dataset.term;
      place.textContent = terms[name] === undefined ? "" : figure(terms[name], SMALL_TERMS.includes(name) ? 2 : 7);
    }
    if (inequality in reversed) {
      item.querySelector(".sign").textContent = kind === "fails" || (kind ? words === REPLACED : reversed[inequality]) ? ">" : "≤";
    }
    // An inequality that is proved can only seem to fail by the rounding of these floats.
    const slack = kind === "holds" && slacks[inequality] < 0 ? "≈ 0" : figure(slacks[inequality], 3);
    item.querySelector("[data-slack]").textContent = inequality in slacks ? `slack ${slack}` : "";
    Object.assign(item.querySelector(".status"), { className: `status ${kind}`, textContent: words });
  }
}
