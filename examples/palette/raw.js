// The exported 32 KiB model in the browser, for comparison. The palette does not need this file.
import { normalise } from "./normalise.js";

const [input, list] = ["query", "raw"].map((id) => document.getElementById(id));
const panel = list.closest("details");
let model;

async function load() {
  const ort = await import("./ort.wasm.bundle.min.mjs");
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create("labels-32k.onnx");
  async function encode(text, isQuery) {
    const bytes = new TextEncoder().encode(`${normalise(text)}\0`);
    const { vectors } = await session.run({
      text: new ort.Tensor("uint8", bytes, [1, bytes.length]),
      query: new ort.Tensor("bool", [isQuery], [1]),
    });
    return vectors.data;
  }
  const items = [];
  for (const { label } of await (await fetch("commands.json")).json()) items.push({ label, vector: await encode(label, false) });
  return async (query) => {
    const wanted = await encode(query, true);
    const cosine = (vector) => vector.reduce((sum, value, i) => sum + value * wanted[i], 0);
    return items.map(({ label, vector }) => ({ label, score: cosine(vector) })).sort((a, b) => b.score - a.score);
  };
}

const row = (textContent) => Object.assign(document.createElement("li"), { textContent });

async function update() {
  if (!panel.open) return;
  const query = input.value;
  try {
    const nearest = (await (await (model ??= load()))(query)).filter(({ score }) => score > 0).slice(0, 3);
    if (query === input.value) list.replaceChildren(...nearest.map(({ label, score }) => row(`${label} (${score.toFixed(2)})`)));
  } catch {
    list.replaceChildren(row("The model did not load. Run npm install in examples/palette, with the onnx extra."));
  }
}

input.addEventListener("input", update);
panel.addEventListener("toggle", update);
