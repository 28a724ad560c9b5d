// Which part of the drawing is in sight.

import { select, type Selection } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";

import type { Box } from "../src/views/graph-messages";

const MARGIN = 16;
const SCALES: [number, number] = [0.002, 4];
/** Text is too small to read below this, and is left out. */
const TEXT_SCALE = 0.3;
/** Below this a block is a speck, and the cursor's needs a wide ring to be found. */
const SPECK_SCALE = 0.05;
const COMFORTABLE_SCALE = 0.6;
/** A click may slip this far and not count as a drag. */
const CLICK_DISTANCE = 4;

export class Camera {
  private readonly zoom = zoom<HTMLElement, unknown>().scaleExtent(SCALES).clickDistance(CLICK_DISTANCE);
  private readonly selection: Selection<HTMLElement, unknown, null, undefined>;

  constructor(
    private readonly viewport: HTMLElement,
    canvas: HTMLElement,
  ) {
    this.zoom.on("zoom", ({ transform: { x, y, k } }: D3ZoomEvent<HTMLElement, unknown>) => {
      canvas.style.transform = new DOMMatrix([k, 0, 0, k, x, y]).toString();
      canvas.classList.toggle("far", k < TEXT_SCALE);
      canvas.classList.toggle("tiny", k < SPECK_SCALE);
    });
    this.selection = select(viewport).call(this.zoom).on("dblclick.zoom", null);
  }

  private scaleToFit({ width, height }: Box): number {
    const { clientWidth, clientHeight } = this.viewport;
    const scale = Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    return Math.max(SCALES[0], scale);
  }

  isReadableWhole(box: Box): boolean {
    return this.scaleToFit(box) >= COMFORTABLE_SCALE;
  }

  centre(box: Box, scale = this.scaleToFit(box)): void {
    const transform = zoomIdentity
      .translate(this.viewport.clientWidth / 2, this.viewport.clientHeight / 2)
      .scale(scale)
      .translate(-box.x - box.width / 2, -box.y - box.height / 2);
    this.zoom.transform(this.selection, transform);
  }

  /** Moves only if some of the box is out of sight. */
  reveal(box: Box): void {
    const transform = zoomTransform(this.viewport);
    const [left, top] = transform.apply([box.x, box.y]);
    const [right, bottom] = transform.apply([box.x + box.width, box.y + box.height]);
    if (left < 0 || top < 0 || right > this.viewport.clientWidth || bottom > this.viewport.clientHeight) {
      this.centre(box, transform.k);
    }
  }

  /** Keeps a box where it is on the screen, when a new layout has moved it. */
  track(before: Box, after: Box): void {
    this.zoom.translateBy(this.selection, before.x + (before.width - after.width) / 2 - after.x, before.y - after.y);
  }

  /** In pixels of the screen. */
  pan(right: number, down: number): void {
    const { k } = zoomTransform(this.viewport);
    this.zoom.translateBy(this.selection, -right / k, -down / k);
  }

  magnify(factor: number): void {
    this.zoom.scaleBy(this.selection, factor);
  }
}
