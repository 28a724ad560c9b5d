// The page of the control-flow graph.

import type { Box, Drawing, FromWebview, ToWebview } from "../src/views/graph-messages";
import { Camera } from "./camera";
import { Picture } from "./picture";

const ZOOM_STEP = 1.4;
const PAN_STEP = 80;
const CLOSE_UP_SCALE = 0.8;

function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

const editor = acquireVsCodeApi();
const camera = new Camera(byId("viewport"), byId("canvas"));
let picture: Picture | undefined;
let current = -1;

function post(message: FromWebview): void {
  editor.postMessage(message);
}

function boundsOf({ width, height }: Drawing): Box {
  return { x: 0, y: 0, width, height };
}

function fit(): void {
  if (picture) {
    camera.centre(boundsOf(picture.drawing));
  }
}

function locate(): void {
  const block = picture?.drawing.blocks[Math.max(0, current)];
  if (block) {
    camera.centre(block, CLOSE_UP_SCALE);
  }
}

function markCursor(block: number): void {
  current = block;
  picture?.mark(block);
  const box = picture?.drawing.blocks[block];
  if (box) {
    camera.reveal(box);
  }
}

function draw(drawing: Drawing, block: number): void {
  const old = picture?.drawing;
  picture = new Picture(drawing, byId("canvas"));
  const count = drawing.blocks.length;
  byId("title").textContent = `@${drawing.function}: ${count.toLocaleString("en")} block${count === 1 ? "" : "s"}`;
  current = block;
  if (old?.function === drawing.function) {
    const after = drawing.blocks[Math.max(0, block)];
    const before = old.blocks.find(({ name }) => name === after?.name);
    if (before && after) {
      camera.track(before, after);
    }
  } else if (camera.isReadableWhole(boundsOf(drawing))) {
    fit();
  } else {
    locate();
  }
  markCursor(block);
}

window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  switch (data.kind) {
    case "drawing":
      draw(data.drawing, data.block);
      break;
    case "cursor":
      if (data.block !== current) {
        markCursor(data.block);
      }
      break;
    case "status":
      byId("problem").textContent = data.problem;
      document.body.classList.toggle("stale", data.problem !== "");
      document.body.classList.toggle("busy", data.isBusy);
  }
});

byId("canvas").addEventListener("click", ({ target }) => {
  const block = picture?.destination(target as Element, current);
  if (block !== undefined) {
    post({ kind: "goTo", block });
  }
});

byId("canvas").addEventListener("focusin", ({ target }) => {
  const element = target as Element;
  const box = picture?.drawing.blocks[picture.destination(element, current) ?? -1];
  if (box && element.matches(":focus-visible")) {
    camera.reveal(box);
  }
});

const ACTIONS: { keys: string[]; button?: string; run: () => void }[] = [
  { keys: ["+", "="], button: "zoom-in", run: camera.magnify.bind(camera, ZOOM_STEP) },
  { keys: ["-"], button: "zoom-out", run: camera.magnify.bind(camera, 1 / ZOOM_STEP) },
  { keys: ["0"], button: "fit", run: fit },
  { keys: ["."], button: "locate", run: locate },
  { keys: ["ArrowLeft"], run: camera.pan.bind(camera, -PAN_STEP, 0) },
  { keys: ["ArrowRight"], run: camera.pan.bind(camera, PAN_STEP, 0) },
  { keys: ["ArrowUp"], run: camera.pan.bind(camera, 0, -PAN_STEP) },
  { keys: ["ArrowDown"], run: camera.pan.bind(camera, 0, PAN_STEP) },
];
for (const { button, run } of ACTIONS) {
  if (button) {
    byId(button).addEventListener("click", run);
  }
}
window.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (!ctrlKey && !metaKey && !altKey) {
    ACTIONS.find(({ keys }) => keys.includes(key))?.run();
  }
});

post({ kind: "ready" });
