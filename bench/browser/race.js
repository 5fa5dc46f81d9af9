// Runs each engine in Chromium on `task.json`, and prints what it fetched, its times and its answers as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import engines from "./engines.js";
import { launch, serve, TYPES } from "./site.js";

const { timed, rounds, sets } = JSON.parse(readFileSync("task.json"));
const results = Object.fromEntries(Object.keys(engines).map((name) => [name, { rounds: [] }]));
const [site, browser] = [await serve("."), await launch("chrome", { protocolTimeout: 0 })];
// onnxruntime-web compiles as it downloads only if the type is right.
TYPES[".wasm"] = "application/wasm";
writeFileSync("index.html", '<!doctype html><link rel="icon" href="data:,">');

/** On a first visit, with nothing cached. */
async function inNewPage(action, ...values) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(site.address);
  await page.evaluate(async () => (window.engines = (await import("./engines.js")).default));
  await new Promise((resolve) => setTimeout(resolve, 1000)); // The browser is still busy with the new page.
  site.requested.length = 0;
  return page.evaluate(action, ...values).finally(() => context.close());
}

async function time(name, { items, queries }) {
  const start = performance.now();
  const { search, ready } = await engines[name](items);
  await search(queries[0]);
  const first = performance.now() - start;
  await ready;
  await search(queries[0]);
  const complete = performance.now() - start;
  for (const query of queries) await search(query);
  const warm = performance.now();
  for (const query of queries) await search(query);
  return { first, complete, query: (performance.now() - warm) / queries.length };
}

async function load(name) {
  await (await engines[name]([{ id: "0", label: "Settings", context: "" }])).ready;
}

async function answer(name, { items, queries, cutoff }) {
  const { search, ready } = await engines[name](items);
  await ready;
  const answers = [];
  for (const query of queries) answers.push(await search(query, cutoff));
  return answers;
}

for (let round = 0; round < rounds; round++) {
  for (const name in engines) results[name].rounds.push(await inNewPage(time, name, timed));
}
for (const name in engines) {
  await inNewPage(load, name);
  Object.assign(results[name], { files: [...new Set(site.requested)], answers: [] });
  for (const set of sets) results[name].answers.push(await inNewPage(answer, name, set));
}
console.log(JSON.stringify({ browser: await browser.version(), results }));
await browser.close();
site.close();
