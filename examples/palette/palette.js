const [input, list, status] = ["query", "hits", "status"].map((id) => document.getElementById(id));
const TIMEOUT_MS = 5000;
const MAX_RECENT = 3;

let hits = [];
let selected = 0;
let pending = null; // The search for the text as it stands, until its answer is shown.
let keysWhilePending = [];
let failed = false;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // Strings become text, never markup.
  return made;
}

function row(hit, place) {
  const characters = [...hit.label]; // Spans count code points, where JavaScript's strings count UTF-16 units.
  const text = element("span");
  let done = 0;
  for (const [start, stop] of hit.spans) {
    text.append(characters.slice(done, start).join(""), element("mark", characters.slice(start, stop).join("")));
    done = stop;
  }
  text.append(characters.slice(done).join(""));
  const note = hit.alias ?? (recentIds().includes(hit.id) ? "recent" : "");
  const onclick = () => {
    cancel(); // A click means the row that is on screen, so no later reply may replace it.
    select(place);
    run();
  };
  return Object.assign(element("li", text, element("small", note)), { id: `hit-${place}`, role: "option", onclick });
}

function show(found, message, quiet = false) {
  hits = found;
  list.replaceChildren(...hits.map(row));
  say(message, quiet);
  select(0);
}

function say(message, quiet = false) {
  status.value = message;
  status.classList.toggle("quiet", quiet);
}

function select(place) {
  selected = hits.length ? (place + hits.length) % hits.length : 0;
  [...list.children].forEach((item, i) => item.setAttribute("aria-selected", i === selected));
  list.children[selected]?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-expanded", hits.length > 0);
  input.setAttribute("aria-activedescendant", hits.length ? `hit-${selected}` : "");
}

function recentIds() {
  try {
    return JSON.parse(localStorage.recent).slice(0, MAX_RECENT);
  } catch {
    return [];
  }
}

function run() {
  const hit = hits[selected];
  if (!hit) return;
  say(`Ran ${hit.label}`); // Your app acts on hit.id here.
  try {
    localStorage.recent = JSON.stringify([hit.id, ...recentIds().filter((id) => id !== hit.id)]);
  } catch {} // Storage may be turned off.
}

function cancel() {
  pending?.abort();
  pending = null;
  keysWhilePending = [];
  list.ariaBusy = false;
}

async function search() {
  cancel();
  const request = (pending = new AbortController());
  const query = input.value.trim();
  const parameters = new URLSearchParams([["q", query], ...recentIds().map((id) => ["recent", id])]);
  list.ariaBusy = true;
  select(0);
  const found = await fetch(`search?${parameters}`, { signal: AbortSignal.any([request.signal, AbortSignal.timeout(TIMEOUT_MS)]) })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (request !== pending) return; // A later keystroke or a click has overtaken it.

  const keys = keysWhilePending;
  cancel();
  failed = !found;
  if (failed) return show([], "The server does not answer. Press Enter to try again.");
  if (!found.length && query) return show([], "No match");
  show(found, query ? "Best matches" : "Recent and popular", true);
  keys.forEach((key) => KEYS[key]());
}

const KEYS = {
  ArrowDown: () => select(selected + 1),
  ArrowUp: () => select(selected - 1),
  Enter: () => (failed ? search() : run()),
};

input.addEventListener("input", search);
input.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return; // Enter also ends a Korean or Japanese syllable.
  if (event.key === "Escape") {
    input.value = "";
    input.dispatchEvent(new Event("input"));
  } else if (event.key in KEYS) {
    event.preventDefault();
    // The rows on screen answer an older text, so a quick typist's keys are pressed again on the new ones.
    if (pending && !keysWhilePending.includes("Enter")) keysWhilePending.push(event.key);
    if (!pending || event.key !== "Enter") KEYS[event.key]();
  }
});
list.addEventListener("mousedown", (event) => event.preventDefault()); // The focus stays in the input.
search();
