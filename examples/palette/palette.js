// A command palette in a static page. After `make web`, in this folder:
//   npm install --no-save ../../dist/riido-hints-*.tgz
//   npm start     # or serve the folder with any other file server
import { LabelIndex } from "riido-hints";

const [input, list, status, lettersOnly] = ["query", "hits", "status", "letters-only"].map((id) => document.getElementById(id));
const MAX_RECENT = 3;

let menu = null; // A promise of the index, unless it failed to load.
let hits = [];
let highlighted = null; // The hit that Enter runs.
let isSettled = false; // The user has seen or moved the highlight for this text, so no answer may move it.
let hasRun = false;
let latest = 0;

async function open() {
  const response = await fetch(new URL("commands.json", import.meta.url));
  const index = await LabelIndex.create(await response.json());
  index.addEventListener("update", search); // Meaning has joined.
  const offerRetry = () => (lettersOnly.hidden = false);
  index.ready.catch(offerRetry);
  lettersOnly.querySelector("button").onclick = () => {
    lettersOnly.hidden = true;
    index.retry().catch(offerRetry);
    input.focus();
  };
  index.addEventListener("update", () => (lettersOnly.hidden = true));
  return index;
}

async function find(query) {
  const index = await (menu ??= open()).catch((error) => {
    menu = null;
    throw error;
  });
  const boost = new Map(recentIds().map((id, age) => [id, 1000 ** (MAX_RECENT - age)]));
  return query ? index.search(query, { limit: 8, boost }) : index.top({ limit: 8, boost });
}

async function search() {
  const [mine, query] = [++latest, input.value.trim()];
  list.ariaBusy = true;
  const found = await find(query).catch((error) => console.error(error));
  if (mine !== latest) return;
  list.ariaBusy = false;
  hits = found ?? [];
  list.replaceChildren(...hits.map(row));
  highlight(isSettled ? hits.find((hit) => hit.id === highlighted?.id) : hits[0]);
  if (!found) say("Search did not load. Press Enter to try again.");
  else if (hasRun) return;
  else if (hits.length) say(query ? "Best matches" : "Recent and popular", { quiet: true });
  else say("No match");
}

/** The rows on screen answer an older text, so none is highlighted until the answer comes or the user picks one. */
function onInput() {
  highlight(null);
  isSettled = hasRun = false;
  search();
}

function highlight(hit) {
  highlighted = hit;
  isSettled ||= Boolean(hit);
  const place = hits.indexOf(hit);
  [...list.children].forEach((item, i) => (item.ariaSelected = i === place));
  list.children[place]?.scrollIntoView({ block: "nearest" });
  input.ariaExpanded = hits.length > 0;
  input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

function move(step) {
  const place = highlighted ? hits.indexOf(highlighted) + step : Math.min(step, 0);
  highlight(hits.at(place % hits.length));
}

function run() {
  if (!highlighted) return;
  const { id, label } = highlighted;
  hasRun = true;
  say(`Ran ${label}`); // Your app acts on `id` here.
  try {
    localStorage.recent = JSON.stringify([id, ...recentIds().filter((other) => other !== id)]);
  } catch {} // Storage may be turned off.
}

function recentIds() {
  try {
    return JSON.parse(localStorage.recent).filter((id) => typeof id === "string").slice(0, MAX_RECENT);
  } catch {
    return [];
  }
}

function say(message, { quiet = false } = {}) {
  status.value = message;
  status.classList.toggle("quiet", quiet);
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // Strings become text, never markup.
  return made;
}

function row(hit, place) {
  const text = element("span");
  let done = 0;
  for (const [start, stop] of hit.spans) {
    text.append(hit.label.slice(done, start), element("mark", hit.label.slice(start, stop)));
    done = stop;
  }
  text.append(hit.label.slice(done));
  const note = hit.alias ?? (recentIds().includes(hit.id) ? "recent" : "");
  const onclick = () => {
    highlight(hit);
    run();
  };
  return Object.assign(element("li", text, element("small", note)), { id: `hit-${place}`, role: "option", onclick });
}

const KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  Enter: () => (hits.length ? run() : search()),
  Escape() {
    input.value = "";
    onInput();
  },
};

input.addEventListener("input", onInput);
input.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return; // Enter also ends a Korean or Japanese syllable.
  if (!Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});
list.addEventListener("mousedown", (event) => event.preventDefault()); // The focus stays in the input.
search();
