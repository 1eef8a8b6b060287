// The data under one matrix: the whole cloud, and the margin around one row.

const COLOURS = ["blue", "amber", "green", "purple", "teal", "pink", "brown"];
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M0-1.25L1.15 .85H-1.15Z",
  "M-.88-.88H.88V.88H-.88Z",
  "M0-1.25L1.25 0L0 1.25L-1.25 0Z",
  "M0 1.25L1.15-.85H-1.15Z",
];
const GRID = 10000, VIEW = 1.4, TARGET = 1, IMPOSTOR = 2; // as in scene.py

function mark(number, x, y, size, kind = "") {
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${size})`;
  return svg("path", { d: SHAPES[number % SHAPES.length], transform, class: `point ${COLOURS[number % COLOURS.length]} ${kind}` });
}
const circle = (cx, cy, r, kind) => svg("circle", { cx, cy, r, class: kind });

class Scene {
  constructor(scene) {
    Object.assign(this, { scene, links: shorts(scene.links), menu: byId("focus") });
    const pictures = scene.frames.map((frame) => frame.picture).filter(Boolean);
    const closes = pictures.flatMap((picture) => picture.close.map((close, f) => this.aboutClose(close, scene.focuses[f])));
    this.notes = {
      cloud: reserve(byId("cloud-note"), pictures.map((picture) => this.aboutCloud(picture, scene.focuses[0])), SPARE),
      close: reserve(byId("close-note"), closes, SPARE),
    };
    this.canvases = [new Canvas("cloud", (w, h) => this.cloud(w, h)), new Canvas("close", (w, h) => this.close(w, h))];
    this.menu.append(...scene.focuses.map(({ row, label }) => html("option", {}, `row ${whole(row)}, class ${label}`)));
    this.menu.hidden = !scene.focuses.length;
    this.menu.addEventListener("change", () => this.draw());
    byId("classes").append(
      ...scene.classes.map((name, c) => legendEntry(mark(c, 0, 0, 4.5), 12, html("bdi", {}, name))),
      ...(scene.unnamed ? [html("li", {}, `and ${whole(scene.unnamed)} more classes`)] : []),
      legendEntry(line(-8, 0, 8, 0, "axis"), 16, "to a target"),
      legendEntry(circle(0, 0, 6, "ring"), 12, "impostor"),
    );
    byId("regions").append(
      legendEntry(circle(0, 0, 6, "core"), 12, "farthest target"),
      legendEntry(circle(0, 0, 6, "band"), 12, "margin"),
      legendEntry(circle(0, 0, 6, "ring"), 12, "impostor"),
    );
  }

  /** `name` makes a new element that names the matrix. */
  show(picture, name) {
    this.picture = picture;
    for (const place of document.querySelectorAll("[data-matrix]")) place.replaceChildren(name());
    this.draw();
  }

  draw() {
    this.notes.cloud.textContent = this.notes.close.textContent = "";
    for (const canvas of this.canvases) canvas.draw();
  }

  cloud(width, height) {
    const { scene, picture, links } = this;
    if (!picture) return blank(width, height, "These distances are too large to draw.");
    const xy = shorts(picture.xy), axes = [0, 1].map((axis) => xy.filter((_, i) => i % 2 === axis));
    const [[x0, x1], [y0, y1]] = axes.map((values) => [Math.min(...values), Math.max(...values)]);
    const zoom = Math.min((width - 24) / Math.max(x1 - x0, 1), (height - 50) / Math.max(y1 - y0, 1));
    const at = (p) => [width / 2 + zoom * (axes[0][p] - (x0 + x1) / 2), (height - 26) / 2 - zoom * (axes[1][p] - (y0 + y1) / 2)];
    const rows = [...scene.marks.keys()], size = rows.length > 300 ? 2.4 : 3.2;

    let ties = "";
    for (let k = 0; k < links.length; k += 2) ties += `M${at(links[k])}L${at(links[k + 1])}`;
    const impostors = rows.filter((p) => picture.impostors[p] === "1");
    const parts = [
      svg("path", { d: ties, class: "tie" }),
      ...impostors.map((p) => circle(...at(p), size + 2.6, "ring")),
      ...rows.map((p) => mark(scene.marks[p], ...at(p), size)),
    ];
    const focus = scene.focuses[this.menu.selectedIndex];
    if (focus) parts.push(circle(...at(focus.index), 9, "focus"));
    const length = roundStep((40 * picture.unit) / zoom), pixels = (length * zoom) / picture.unit;
    if (Number.isFinite(pixels) && (x1 > x0 || y1 > y0)) {
      parts.push(
        svg("path", { d: `M1 ${height - 12}v5h${pixels}v-5`, class: "axis" }),
        text(pixels + 8, height - 5, "start", "", `distance ${figure(length, 1)}`),
      );
    }
    return { label: (this.notes.cloud.textContent = this.aboutCloud(picture, focus)), parts };
  }

  aboutCloud(picture, focus) {
    const { marks, rows } = this.scene, sample = marks.length < rows ? `, a sample of all ${whole(rows)}` : "";
    return `Impostors: ${whole(picture.impostors.replaceAll("0", "").length)} of ${counted(marks.length, "row")}${sample}. ` +
      `The view is along the two widest directions, which hold ${figure(100 * picture.share, 3)}% of the variance.` +
      (focus ? ` The bold ring is row ${whole(focus.row)}, counted from 0.` : "") +
      (picture.indefinite ? " This matrix is not PSD, and the view leaves out its negative part." : "");
  }

  close(width, height) {
    const focus = this.scene.focuses[this.menu.selectedIndex];
    if (!focus) return blank(width, height, "No row has a target.");
    if (!this.picture) return blank(width, height, "These distances are too large to draw.");
    const close = this.picture.close[this.menu.selectedIndex], { q } = close, flat = shorts(close.points);
    const [cx, cy] = [width / 2, height / 2], margin = (Math.min(width, height) / 2 - 8) / VIEW;
    const core = margin * Math.sqrt(Math.max(q, 0) / (1 + Math.max(q, 0)));
    const parts = [circle(cx, cy, margin, "band"), circle(cx, cy, core, "core")];
    for (let k = 0; k < flat.length; k += 4) {
      const [number, role] = flat.subarray(k), x = cx + (margin * flat[k + 2]) / GRID, y = cy - (margin * flat[k + 3]) / GRID;
      if (role === TARGET) parts.push(line(cx, cy, x, y, "axis"));
      if (role === IMPOSTOR) parts.push(circle(x, y, 8.5, "ring"));
      parts.push(mark(number, x, y, 4.5, role ? "" : "faint"));
    }
    parts.push(mark(this.scene.marks[focus.index], cx, cy, 5), circle(cx, cy, 9, "focus"));
    return { label: (this.notes.close.textContent = this.aboutClose(close, focus)), parts };
  }

  aboutClose({ points, q, impostors }, focus) {
    const drawn = shorts(points).filter((role, k) => k % 4 === 1 && role === IMPOSTOR).length;
    return `Row ${whole(focus.row)} has ${counted(impostors, "impostor")}${drawn < impostors ? `, of which ${drawn} are drawn` : ""}. ` +
      `Its farthest target is at the squared distance ${figure(q, 3)}, and the margin ends at 1 more. ` +
      "Each row is drawn at its true distance from the centre, in all dimensions.";
  }
}
