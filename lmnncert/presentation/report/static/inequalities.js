// The inequalities of one step, with the run's numbers under their terms.

const SMALL_TERMS = ["miss", "allowed", "share", "lowest", "lift", "kappa"];

function termsOf(run, step) {
  const { F, F_next, kappa } = step, F_Z = run.F_Z ?? NaN;
  return {
    ...step,
    F_Z,
    B: run.B,
    lift: 0 - step.lift,
    tangent: F_Z - F + kappa - step.convexity,
    tangent_next: F_next - F + kappa - step.convexity_next,
    progress: 2 * step.eta * (F - F_Z),
    rounding: 2 * step.epsilon * (run.trace_Z ?? NaN),
  };
}

/** What the checker decided of this step. The floats on the page have no say in it. */
function outcome(run, inequality, t) {
  const { step, before, at, after } = run.outcomes[inequality];
  return t < step ? before : t === step ? at : after;
}

function showInequalities(run, step) {
  const terms = termsOf(run, step);
  const slacks = { ...step, gradient_bound: (run.B ?? NaN) - step.G_norm, guarantee: step.limit - step.W };
  const reversed = {
    update: step.miss > step.allowed,
    move: step.miss > step.share,
    gradient_bound: step.G_norm > (run.B ?? NaN),
    guarantee: step.W > step.limit,
  };
  for (const item of document.querySelectorAll("[data-inequality]")) {
    const { inequality } = item.dataset, [kind, words] = outcome(run, inequality, step.step);
    for (const place of item.querySelectorAll("[data-term]")) {
      const name = place.dataset.term;
      place.textContent = terms[name] === undefined ? "" : figure(terms[name], SMALL_TERMS.includes(name) ? 2 : 7);
    }
    if (inequality in reversed) {
      item.querySelector(".sign").textContent = kind === "fails" || (kind !== "holds" && reversed[inequality]) ? ">" : "≤";
    }
    // An inequality that is proved can only seem to fail by the rounding of these floats.
    const slack = kind === "holds" && slacks[inequality] < 0 ? "≈ 0" : figure(slacks[inequality], 3);
    item.querySelector("[data-slack]").textContent = inequality in slacks ? `slack ${slack}` : "";
    Object.assign(item.querySelector(".status"), { className: `status ${kind}`, textContent: words });
  }
}
