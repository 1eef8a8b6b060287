// The lemma graph. The browser lays out the nodes, and the edges follow them.

class Graph {
  constructor() {
    this.box = byId("graph");
    this.nodes = new Map([...this.box.querySelectorAll("a")].map((node) => [node.dataset.lemma, node]));
    this.edges = [...this.nodes].flatMap(([name, node]) => node.dataset.uses.split(" ").filter(Boolean).map((used) => [used, name]));
    new ResizeObserver(() => this.draw()).observe(this.box);
    // Before the browser follows a link, so that the lemma is there to scroll to.
    document.addEventListener("click", (event) => this.follow(event.target.closest("a")?.hash));
    addEventListener("hashchange", () => this.follow(location.hash));
    this.choose(this.box.dataset.opening);
    this.follow(location.hash);
  }

  follow(hash) {
    const name = hash?.replace("#lemma-", "");
    if (this.nodes.has(name)) this.choose(name);
  }

  choose(chosen) {
    this.chosen = chosen;
    const near = this.edges.filter((edge) => edge.includes(chosen)).flat();
    for (const [name, node] of this.nodes) {
      byId(`lemma-${name}`).hidden = name !== chosen;
      node.ariaCurrent = name === chosen ? "true" : null;
      node.classList.toggle("near", near.includes(name));
    }
    this.draw();
  }

  draw() {
    const canvas = this.box.querySelector("svg"), origin = canvas.getBoundingClientRect();
    const point = (element, side) => {
      const box = element.getBoundingClientRect();
      return [box.left + box.width / 2 - origin.left, box[side] - origin.top];
    };
    const path = ([from, to], kind) => {
      const gaps = [...this.box.querySelectorAll(`[data-edge="${from}>${to}"]`)];
      const through = gaps.flatMap((gap) => [point(gap, "top"), point(gap, "bottom")]);
      const points = [point(this.nodes.get(from), "bottom"), ...through, point(this.nodes.get(to), "top")];
      const curves = points.slice(1).map(([x1, y1], k) => {
        const [x0, y0] = points[k], y = (y0 + y1) / 2;
        return `C${x0} ${y} ${x1} ${y} ${x1} ${y1}`;
      });
      return svg("path", { d: `M${points[0]}${curves.join("")}`, class: kind });
    };
    canvas.replaceChildren(
      ...this.edges.filter((edge) => !edge.includes(this.chosen)).map((edge) => path(edge, "")),
      ...this.edges.filter((edge) => edge.includes(this.chosen)).map((edge) => path(edge, "chosen")),
    );
  }
}
