import { normalise } from "./normalise.js";

const [input, hitList, rawList, status] = ["query", "hits", "raw", "status"].map((id) => document.getElementById(id));
const getJson = async (url) => (await fetch(url)).json();
let hits = [];
let selected = 0;
let searching;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // Strings become text, never markup.
  return made;
}

function row(label, spans, note) {
  const characters = [...label]; // Spans count code points, where JavaScript's strings count UTF-16 units.
  const text = element("span");
  let done = 0;
  for (const [start, stop] of spans) {
    text.append(characters.slice(done, start).join(""), element("mark", characters.slice(start, stop).join("")));
    done = stop;
  }
  text.append(characters.slice(done).join(""));
  return element("li", text, element("small", note));
}

function select(place) {
  selected = hits.length ? (place + hits.length) % hits.length : 0;
  [...hitList.children].forEach((item, i) => item.setAttribute("aria-selected", i === selected));
  input.setAttribute("aria-expanded", hits.length > 0);
  input.setAttribute("aria-activedescendant", hits.length ? `hit-${selected}` : "");
}

function run(place) {
  if (hits[place]) status.value = `Ran ${hits[place].label}`;
}

async function search(query) {
  const found = await getJson(`search?${new URLSearchParams({ q: query })}`);
  if (query !== input.value) return; // A later keystroke has overtaken this one.
  hits = found;
  hitList.replaceChildren(
    ...hits.map((hit, i) =>
      Object.assign(row(hit.label, hit.spans, hit.match), { id: `hit-${i}`, role: "option", onclick: () => run(i) }),
    ),
  );
  hitList.dataset.query = query;
  status.value = hits.length || !query.trim() ? "" : "No match";
  select(0);
}

async function loadRawModel() {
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
  for (const { label } of await getJson("commands.json")) items.push({ label, vector: await encode(label, false) });
  return async (query) => {
    const wanted = await encode(query, true);
    const cosine = (vector) => vector.reduce((sum, value, i) => sum + value * wanted[i], 0);
    return items.map(({ label, vector }) => ({ label, score: cosine(vector) })).sort((a, b) => b.score - a.score);
  };
}

const rawModel = loadRawModel();
rawModel.catch(() => rawList.append(element("li", "Run npm install in examples/palette.")));

async function searchRaw(query) {
  const nearest = (await (await rawModel)(query)).filter(({ score }) => score > 0).slice(0, 6);
  if (query !== input.value) return;
  rawList.replaceChildren(...nearest.map(({ label, score }) => row(label, [], score.toFixed(2))));
  rawList.dataset.query = query;
}

function update() {
  searching = search(input.value).catch(() => (status.value = "The server does not answer"));
  searchRaw(input.value);
}

input.addEventListener("input", update);
input.addEventListener("keydown", (event) => {
  const action = {
    ArrowDown: () => select(selected + 1),
    ArrowUp: () => select(selected - 1),
    Enter: () => searching?.then(() => run(selected)), // Quick typists press it before the answer is in.
    Escape: () => ((input.value = ""), update()),
  }[event.key];
  if (action && !event.isComposing) {
    event.preventDefault();
    action();
  }
});
