// Starts the figures that this page has.

function compareMatrices(data) {
  const scene = new Scene(data), spectrum = new Spectrum(data, []);
  const show = () => {
    const frame = data.frames[document.querySelector("[name=view]:checked").value];
    scene.show(frame.picture, () => frame.name);
    spectrum.show(frame);
  };
  for (const choice of document.getElementsByName("view")) choice.addEventListener("change", show);
  show();
}

/** A browser counts what lies under a sticky bar as in view, and so would leave the keyboard's focus there. */
function uncover(element) {
  const bar = element.closest("section")?.querySelector(".controls");
  if (!bar || bar.contains(element) || !element.matches(":focus-visible")) return;
  const { top, bottom } = bar.getBoundingClientRect(), box = element.getBoundingClientRect(), room = 8;
  if (box.top < bottom + room && box.bottom > top - room) scrollBy(0, box.top - bottom - room);
}

function start({ run, scene }) {
  if (run) {
    const unpacked = (table, read) => Object.fromEntries(Object.entries(table).map(([name, packed]) => [name, read(packed)]));
    new Stepper({ ...run, outcomes: unpacked(run.outcomes, shorts) }, unpacked(run.columns, doubles), scene);
  } else if (scene) {
    compareMatrices(scene);
  }
  new Graph();
  document.addEventListener("focusin", ({ target }) => requestAnimationFrame(() => uncover(target)));
}

start(JSON.parse(byId("data").textContent));
