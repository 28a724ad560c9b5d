// Places blocks and edges with Graphviz. It gets only numbers and sizes, never text from the file.

import { once } from "node:events";
import { Worker } from "node:worker_threads";

import type { Box, Point, Route } from "./graph-messages";

export interface Shape {
  blocks: { width: number; height: number }[];
  edges: { from: number; to: number; labelWidth: number }[];
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  routes: Route[];
}

/** The part of Graphviz's `json0` format that is read here. Points are `x,y`. */
interface Placed {
  bb: string;
  objects?: { name: string; pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

const POINTS_PER_INCH = 72;
const LABEL_HEIGHT = 14;
const TIMEOUT_S = 30;
/** A graph with more edges than this is laid out with less effort. */
const MOST_EDGES_OF_SMALL = 400;
const SMALL = "nodesep=0.4 ranksep=0.3";
const LARGE = "nodesep=0.3 ranksep=0.9 nslimit=6 nslimit1=6 mclimit=0.3";
/** A block with this many predecessors is a hub, such as a shared error path. */
const HUB_DEGREE = 6;
/** How far before its tip an edge has its label, where Graphviz has made no room for one. */
const LABEL_DISTANCE = 28;
const BEND = 300;
const ARROW_LENGTH = 10;

/**
 * In a large graph, the edges into hubs take most of the time and pull the other blocks apart. Of those, only the one
 * from the nearest block above in the text is laid out, which keeps the hub in its place.
 */
function shapingEdges(edges: Shape["edges"]): Set<Shape["edges"][number]> {
  const entering = new Map<number, Shape["edges"]>();
  for (const edge of edges) {
    const group = entering.get(edge.to) ?? [];
    group.push(edge);
    entering.set(edge.to, group);
  }
  const groups = [...entering.values()].map((group) => {
    const above = group.filter(({ from, to }) => from < to);
    return group.length < HUB_DEGREE ? group : (above.length > 0 ? above : group).slice(-1);
  });
  return new Set(groups.flat());
}

function toDot({ blocks, edges }: Shape): string {
  const isSmall = edges.length <= MOST_EDGES_OF_SMALL;
  const shaping = isSmall ? new Set(edges) : shapingEdges(edges);
  const inches = (length: number): string => (length / POINTS_PER_INCH).toFixed(3);
  const room = (width: number): string =>
    `label=<<table border="0" fixedsize="true" width="${String(width)}" height="${String(LABEL_HEIGHT)}">` +
    "<tr><td></td></tr></table>>";
  return [
    `digraph { graph [${isSmall ? SMALL : LARGE}] node [shape=box fixedsize=true label=""]`,
    ...blocks.map(({ width, height }, index) => `${String(index)} [width=${inches(width)} height=${inches(height)}]`),
    ...edges.map((edge, index) => {
      const { from, to, labelWidth } = edge;
      const label = isSmall && labelWidth > 0 ? room(labelWidth) : "";
      return shaping.has(edge) ? `${String(from)} -> ${String(to)} [id=${String(index)} ${label}]` : "";
    }),
    "}",
  ].join("\n");
}

/** From the bottom of one box to the top of another, under whatever lies between. */
function shortcut(from: Box, to: Box): Route {
  const [x, y] = [from.x + from.width / 2, from.y + from.height];
  const tip: Point = [to.x + to.width / 2, to.y];
  const curve: Point[] = [
    [x, y],
    [x, y + BEND],
    [tip[0], tip[1] - BEND],
    [tip[0], tip[1] - ARROW_LENGTH],
  ];
  return { curve, tip, labelAt: [x, y + LABEL_HEIGHT], isShortcut: true };
}

function read(placed: Placed, shape: Shape): Layout {
  const [, , width = 0, height = 0] = placed.bb.split(",").map(Number);
  // Graphviz's y axis points up.
  const point = (text: string): Point => {
    const [x = 0, y = 0] = text.split(",").slice(-2).map(Number);
    return [x, height - y];
  };
  const centres = new Map(placed.objects?.map(({ name, pos }) => [Number(name), point(pos)]));
  const boxes = shape.blocks.map((size, index) => {
    const [x, y] = centres.get(index) ?? [0, 0];
    return { ...size, x: x - size.width / 2, y: y - size.height / 2 };
  });
  const paths = new Map(placed.edges?.map((edge) => [Number(edge.id), edge]));
  const routes = shape.edges.map(({ from, to }, index) => {
    const { pos, lp } = paths.get(index) ?? {};
    // The tip comes first.
    const [tip, ...curve] = pos?.split(/\s+/).map(point) ?? [];
    if (!tip) {
      return shortcut(boxes[from] as Box, boxes[to] as Box);
    }
    const [x, y] = curve.at(-4) ?? tip;
    const part = Math.min(0.5, LABEL_DISTANCE / Math.abs(y - tip[1]));
    const labelAt: Point = lp ? point(lp) : [tip[0] + (x - tip[0]) * part, tip[1] + (y - tip[1]) * part];
    return { curve, tip, labelAt, isShortcut: false };
  });
  return { width, height, boxes, routes };
}

/** Runs Graphviz in a thread, which a newer shape ends. */
export class Layouter {
  private idle: Worker | undefined;
  private latest: { dot: string; layout: Promise<Layout>; abort: AbortController } | undefined;

  constructor(private readonly script: string) {}

  /** Most edits leave the shape as it is, and need no new layout. */
  place(shape: Shape): Promise<Layout> {
    const dot = toDot(shape);
    if (dot !== this.latest?.dot) {
      this.latest?.abort.abort();
      const abort = new AbortController();
      this.latest = { dot, abort, layout: this.render(dot, abort).then((placed) => read(placed, shape)) };
    }
    return this.latest.layout;
  }

  private async render(dot: string, abort: AbortController): Promise<Placed> {
    const worker = this.idle ?? new Worker(this.script);
    this.idle = undefined;
    const timeout = setTimeout(() => {
      abort.abort();
    }, TIMEOUT_S * 1000);
    try {
      worker.postMessage(dot);
      const [json] = (await once(worker, "message", { signal: abort.signal })) as [string];
      this.idle = worker;
      return JSON.parse(json) as Placed;
    } catch (error) {
      void worker.terminate();
      const reason = abort.signal.aborted ? `it takes over ${String(TIMEOUT_S)} seconds` : String(error);
      throw new Error(`Cannot lay out this graph: ${reason}`, { cause: error });
    } finally {
      clearTimeout(timeout);
    }
  }

  dispose(): void {
    this.latest?.abort.abort();
    void this.idle?.terminate();
  }
}
