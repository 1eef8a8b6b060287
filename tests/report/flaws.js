// Evaluated in a report: lists what a reader would see as broken, at the first and at the last step.
(() => {
  const flaws = [];
  const box = (element) => element.getBoundingClientRect();
  const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const outside = (a, b) => a.left < b.left - 1 || a.right > b.right + 1;
  const slider = document.querySelector("#slider");

  for (const step of slider ? [0, slider.max] : [0]) {
    if (slider) Object.assign(slider, { value: step }).dispatchEvent(new Event("input"));
    if (document.documentElement.scrollWidth > innerWidth) flaws.push("the page scrolls sideways");
    flaws.push(...(document.querySelector("main").innerHTML.match(/\b(NaN|nan|Infinity|undefined)\b.{0,60}/g) ?? []));
    for (const [frame, query] of [[".canvas", "text"], [".terms", ".term, .sign"], ["#graph", "a"], [".legend", "li"]]) {
      for (const parent of all(frame)) {
        const parts = all(query, parent), boxes = new Map(parts.map((part) => [part, box(part)]));
        if (!parent.querySelector("svg *, span")) flaws.push(`${parent.id} is empty`);
        parts.forEach((a, k) => {
          if (outside(box(a), box(parent))) flaws.push(`"${a.textContent}" leaves its box`);
          for (const b of parts.slice(0, k)) if (overlap(boxes.get(a), boxes.get(b))) flaws.push(`"${a.textContent}" covers "${b.textContent}"`);
        });
      }
    }
  }
  for (const e of all("mfrac, msub, msup, munder")) if (e.children.length !== 2) flaws.push(`bad MathML: ${e.outerHTML}`);
  for (const e of all("math, .icon")) if (e.checkVisibility() && !box(e).width) flaws.push(`nothing is drawn of ${e.outerHTML}`);
  flaws.push(...(document.querySelector("main").innerText.match(/<\/?(dfn|sub|math)|&#\d+;|[«»]/g) ?? []));
  return [...new Set(flaws)];
})()
