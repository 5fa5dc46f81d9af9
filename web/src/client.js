// The app's side of the worker. `index.d.ts` describes each method.
import { Downloads } from "./downloads.js";
import { errorOf } from "./errors.js";
import files from "./files.js";

const inputError = (message) => errorOf({ name: "InputError", message });

/** A call as `bridge.answer` reads it. JSON alone would drop a Set or a function, and with it a filter. */
function callOf(method, positional, options = {}) {
  return JSON.stringify([method, positional, options], function (key, value) {
    const kind = typeof value;
    if (kind === "string" || kind === "boolean" || value === null || Number.isFinite(value)) return value;
    if (kind === "undefined") return this === options.where ? null : value;
    if (kind !== "object" || value instanceof Promise) {
      const found = kind === "number" ? value : `a ${kind === "object" ? "promise" : kind}`;
      throw inputError(`found ${found} at '${key}'; expected strings, finite numbers and collections of them`);
    }
    if (value instanceof Map) return Object.fromEntries([...value].map(([name, each]) => [name, each ?? null]));
    return Array.isArray(value) || !(Symbol.iterator in value) ? value : [...value];
  });
}

/** A subclass gives `get`, which is like `fetch`, `startWorker(receive, fail)`, and `address(url)`, which makes a URL absolute. */
export class Client extends EventTarget {
  #worker;
  #waiting = new Map();
  #sent = 0;
  #ready;
  #closing;
  #stopped = null; // Why no more requests are taken.

  static async create(items = [], { model = "labels", ...options } = {}) {
    let own;
    if (model !== null && typeof model === "object") {
      if (!model.url) throw inputError("the model has no url; expected a bundled name, null or { url, publicKey }");
      own = { url: this.address(model.url), isPinned: !model.publicKey && Boolean(model.sha256) };
    }
    const call = callOf("create", [items, model], options);
    const index = new this();
    try {
      const code = await new Downloads(this.get, files).bundled("python.wasm"); // While the worker starts.
      await index.#send({ kind: "create", call, code, files, model: own }, [code.buffer]);
    } catch (error) {
      index.#stop(error);
      throw error;
    }
    index.retry();
    return index;
  }

  constructor() {
    super();
    this.#worker = new.target.startWorker(
      (message) => this.#receive(message),
      (reason) => this.#stop(errorOf({ name: "WorkerError", message: `the search worker stopped: ${reason}` })),
    );
  }

  get ready() {
    return this.#ready;
  }

  retry() {
    this.#ready = this.#send({ kind: "load" });
    this.#ready.catch(() => {}); // Letters work without it, so an app need not listen.
    return this.#ready;
  }

  async search(query, options) {
    return this.#send({ kind: "find", call: callOf("search", [query], options) });
  }

  async top(options) {
    return this.#send({ kind: "find", call: callOf("top", [], options) });
  }

  async add(items) {
    return this.#send({ kind: "update", call: callOf("add", [items]) });
  }

  async remove(ids) {
    return this.#send({ kind: "update", call: callOf("remove", [ids]) });
  }

  async close() {
    const stop = () => this.#stop(this.#stopped);
    this.#closing ??= this.#send({ kind: "wait" }).then(stop, stop);
    this.#stopped ??= inputError("the index is closed");
    await this.#closing;
  }

  #send(request, transferred) {
    if (this.#stopped) return Promise.reject(this.#stopped);
    return new Promise((resolve, reject) => {
      const id = this.#sent++;
      this.#waiting.set(id, { resolve, reject });
      this.#worker.ref?.();
      this.#worker.postMessage({ id, ...request }, transferred);
    });
  }

  #receive({ id, event, value, error }) {
    if (event) return this.#stopped || this.dispatchEvent(new Event(event));
    const request = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (!this.#waiting.size) this.#worker.unref?.(); // An idle index does not keep Node running.
    if (error) request?.reject(errorOf(error));
    else request?.resolve(value);
  }

  #stop(reason) {
    this.#stopped = reason;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
    return this.#worker.terminate();
  }
}
