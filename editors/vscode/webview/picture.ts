// The elements of a drawing. Text from the file is only ever set as `textContent`.

import type { Drawing, DrawnBlock, DrawnEdge, Point } from "../src/views/graph-messages";

const ARROW_HALF_WIDTH = 0.4;

function html(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function svg(tag: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  return element;
}

const pixels = (length: number): string => `${String(length)}px`;

function blockElement(block: DrawnBlock, index: number): HTMLElement {
  const element = html("button", "block");
  element.dataset.block = String(index);
  element.classList.toggle("loop-header", block.loopHeader);
  element.classList.toggle("unreachable", !block.reachable);
  const notes = [block.loopHeader ? " (loop header)" : "", block.reachable ? "" : " (unreachable)"];
  element.title = [block.name + notes.join(""), ...block.lines].join("\n");
  const { x, y, width, height } = block;
  Object.assign(element.style, { left: pixels(x), top: pixels(y), width: pixels(width), height: pixels(height) });
  element.append(html("div", "name", block.name), html("div", "lines", block.lines.join("\n")));
  return element;
}

function arrowhead([x, y]: Point, tip: Point): string {
  const [across, down] = [(tip[1] - y) * ARROW_HALF_WIDTH, (x - tip[0]) * ARROW_HALF_WIDTH];
  return [tip, [x + across, y + down], [x - across, y - down]].join(" ");
}

function edgeElement(edge: DrawnEdge, index: number, blocks: DrawnBlock[]): SVGElement {
  const element = svg("g", { class: "edge", "data-edge": index });
  element.classList.toggle("back", edge.back);
  element.classList.toggle("shortcut", edge.isShortcut);
  if (edge.share !== null) {
    element.style.setProperty("--share", String(edge.share));
  }
  const [start = edge.tip, ...rest] = edge.curve;
  const d = `M${String(start)} C${rest.join(" ")}`;
  const title = svg("title", {});
  const ends = [edge.from, edge.to].map((block) => blocks[block]?.name).join(" → ");
  title.textContent = `${ends} ${edge.label}${edge.back ? " (back edge)" : ""}`;
  const head = svg("polygon", { points: arrowhead(edge.curve.at(-1) ?? start, edge.tip) });
  element.append(title, svg("path", { d, class: "grip" }), svg("path", { d, class: "line" }), head);
  if (edge.label) {
    const label = svg("text", { x: edge.labelAt[0], y: edge.labelAt[1] });
    label.textContent = edge.label;
    element.append(label);
  }
  return element;
}

export class Picture {
  private readonly blocks: HTMLElement[];
  private readonly edges: SVGElement[];

  constructor(
    readonly drawing: Drawing,
    canvas: HTMLElement,
  ) {
    this.blocks = drawing.blocks.map(blockElement);
    this.edges = drawing.edges.map((edge, index) => edgeElement(edge, index, drawing.blocks));
    const edgeLayer = svg("svg", { width: drawing.width, height: drawing.height });
    canvas.replaceChildren(edgeLayer);
    // One at a time: a call takes only so many arguments.
    this.edges.forEach((edge) => edgeLayer.appendChild(edge));
    this.blocks.forEach((block) => canvas.appendChild(block));
  }

  /** Highlights a block with its edges, or none for -1. */
  mark(current: number): void {
    this.blocks.forEach((element, index) => element.classList.toggle("current", index === current));
    this.drawing.edges.forEach(({ from, to }, index) => {
      this.edges[index]?.classList.toggle("current", from === current || to === current);
    });
  }

  /** Where a click leads: to a block, or along an edge, away from the current block. */
  destination(clicked: Element, current: number): number | undefined {
    const { block, edge } = clicked.closest<HTMLElement>(".block, .edge")?.dataset ?? {};
    if (block !== undefined) {
      return Number(block);
    }
    const ends = this.drawing.edges[Number(edge)];
    return ends && (ends.to === current ? ends.from : ends.to);
  }
}
