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

function start({ run, scene }) {
  if (run) {
    const columns = Object.fromEntries(Object.entries(run.columns).map(([name, packed]) => [name, doubles(packed)]));
    if (byId("progress")) plotRun(run, columns);
    new Stepper(run, columns, scene);
  } else if (scene) {
    compareMatrices(scene);
  }
  new Graph();
}

start(JSON.parse(byId("data").textContent));
