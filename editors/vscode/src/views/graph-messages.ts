// What passes between the extension and the graph's webview. Lengths are in pixels at full size.

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Route {
  /** A start, and three more points for each cubic curve. */
  curve: Point[];
  /** The arrowhead runs from the curve's end to here. */
  tip: Point;
  labelAt: Point;
  /** The layout has made no way for it. */
  isShortcut: boolean;
}

export interface DrawnBlock extends Box {
  name: string;
  lines: string[];
  reachable: boolean;
  loopHeader: boolean;
}

export interface DrawnEdge extends Route {
  from: number;
  to: number;
  label: string;
  /** The branch's weight, from 0 to 1. */
  share: number | null;
  back: boolean;
}

export interface Drawing {
  function: string;
  width: number;
  height: number;
  blocks: DrawnBlock[];
  edges: DrawnEdge[];
}

export type ToWebview =
  | { kind: "drawing"; drawing: Drawing; block: number }
  | { kind: "cursor"; block: number }
  | { kind: "status"; problem: string; isBusy: boolean };

export type FromWebview = { kind: "ready" } | { kind: "goTo"; block: number };
