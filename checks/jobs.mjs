// The steps of one worker and of two, on a site whose server takes 200 ms for each request.
//
//   node checks/jobs.mjs [SECONDS]

import { once } from "node:events";
import { createServer } from "node:http";
import { SEEDS, explore, median } from "./program.mjs";

const DELAY_MS = 200;
const LEAST_GAIN = 1.6;
const WORDS = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine"];
const seconds = Number(process.argv[2] ?? 15);

/** @param {string} path */
function page(path) {
  const here = path.split("/").filter((word) => WORDS.includes(word));
  const links = WORDS.map((word) => `<a href="/${[...here.slice(-1), word].join("/")}">${word}</a>`);
  return `<!doctype html><link rel="icon" href="data:,"><h1>Wood ${here.join(" ")}</h1><nav>${links.join(" ")}</nav>`;
}

const server = createServer((request, response) => {
  setTimeout(() => response.writeHead(200, { "Content-Type": "text/html" }).end(page(request.url ?? "")), DELAY_MS);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const medians = [];
for (const jobs of [1, 2]) {
  const steps = [];
  for (const seed of SEEDS) {
    const flags = ["--jobs", `${jobs}`, "--time", `${seconds}s`, "--seed", `${seed}`];
    steps.push((await explore(`http://127.0.0.1:${port}/`, flags)).result.steps);
  }
  medians.push(median(steps));
  console.log(`--jobs ${jobs}: ${median(steps)} steps in ${seconds} s (${steps.join(", ")})`);
}
server.close();
console.log(`two workers make ${(medians[1] / medians[0]).toFixed(2)} times the steps of one`);
if (medians[1] < LEAST_GAIN * medians[0]) process.exitCode = 1;
