// Answers each DOT text with Graphviz's layout of it, as JSON. A failure ends the thread with an error.

import { instance } from "@viz-js/viz";
import { parentPort } from "node:worker_threads";

void instance().then((graphviz) => {
  parentPort?.on("message", (dot: string) => {
    parentPort?.postMessage(graphviz.renderString(dot, { format: "json0" }));
  });
});
