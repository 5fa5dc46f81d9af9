// The worker's side: it starts Python, answers requests in their order, and fetches what Python asks for.
import { Downloads } from "./downloads.js";
import { errorOf } from "./errors.js";
import startPython from "./python.js";

const OWN_MODEL = "/own.riido";
const SIGNATURE = ".minisig";
const CATCH_UP = JSON.stringify(["catch_up", [], {}]);

class Server {
  #python;
  #downloads;
  #model; // The app's own, if it has one.
  #loading = null;
  #hasLoaded = false; // Once it has, what is missing is only a language, and worth a short wait.
  #isRefused = false;
  #owesUpdate = false; // A search was answered by letters alone.

  constructor(send, get) {
    Object.assign(this, { send, get });
  }

  async create({ call, code, files, model }) {
    this.#downloads = new Downloads(this.get, files);
    this.#model = model;
    this.#python = await startPython({ wasmBinary: code, locateFile: (name) => files[name].url });
    if (!this.#python._start()) throw errorOf({ name: "WorkerError", message: "Python did not start" });
    await this.#callFetching(call);
  }

  async load() {
    this.#downloads.forgetFailures();
    await this.#catchUp();
  }

  async find({ call }) {
    const { value, complete, missing } = await this.#callPatiently(call);
    if (complete) return value;
    const hits = missing ? (await this.#callFetching(`["by_letters", ${call}, {}]`)).value : value;
    this.#owesUpdate = true;
    if (missing) this.#fetch(missing).done.then(() => this.#announce(), () => {});
    else if (!this.#isRefused) this.#catchUp().catch(() => {});
    return hits;
  }

  async update({ call }) {
    const { complete } = await this.#callFetching(call);
    if (!complete && this.#hasLoaded) await this.#callPatiently(CATCH_UP);
  }

  wait() {}

  /** Brings in the model, and the languages of the labels. */
  #catchUp() {
    return (this.#loading ??= this.#loadModel().finally(() => (this.#loading = null)));
  }

  async #loadModel() {
    try {
      if (this.#model) await this.#downloads.once(OWN_MODEL, () => this.#fetchOwnModel()).done;
      await this.#callFetching(CATCH_UP);
      [this.#hasLoaded, this.#isRefused] = [true, false];
      this.#announce();
    } catch (error) {
      this.#isRefused = error.name !== "DownloadError";
      if (this.#isRefused) this.#downloads.forget(OWN_MODEL);
      throw error;
    }
  }

  async #fetchOwnModel() {
    const { url, isPinned } = this.#model;
    const [model, signature] = await Promise.all([
      this.#downloads.own(url),
      isPinned ? null : this.#downloads.own(url.replace(/[?#]|$/, `${SIGNATURE}$&`), { optional: true }),
    ]);
    this.#python.FS.writeFile(OWN_MODEL, model);
    if (signature) this.#python.FS.writeFile(OWN_MODEL + SIGNATURE, signature);
  }

  #announce() {
    if (this.#owesUpdate) this.send({ event: "update" });
    this.#owesUpdate = false;
  }

  #fetch(path) {
    const name = path.split("/").pop();
    return this.#downloads.once(path, async () => this.#python.FS.writeFile(path, await this.#downloads.bundled(name)));
  }

  /** Python's reply, however long the files that it needs take. */
  async #callFetching(call) {
    let reply;
    while ((reply = this.#call(call)).missing) await this.#fetch(reply.missing).done;
    return reply;
  }

  /** Python's reply, which names a `missing` file if that is slow or does not come. */
  async #callPatiently(call) {
    let reply;
    while ((reply = this.#call(call)).missing && (await this.#fetch(reply.missing).soon));
    return reply;
  }

  #call(call) {
    const python = this.#python;
    const request = python.stringToNewUTF8(call);
    const text = request && python.UTF8ToString(python._call(request));
    python._free(request);
    const reply = text ? JSON.parse(text) : { error: { name: "MemoryError", message: "the index is out of memory" } };
    if (!reply.error) return reply;
    const { name, message } = reply.error;
    throw errorOf({ name, message: this.#model ? message.replaceAll(OWN_MODEL, () => this.#model.url) : message });
  }
}

/** Returns the function that takes each of the client's messages. */
export function serve(send, get) {
  const server = new Server(send, get);
  let earlier = Promise.resolve();
  return ({ id, kind, ...request }) => {
    const answered = earlier
      .then(() => server[kind](request))
      .then((value) => send({ id, value }), ({ name, message }) => send({ id, error: { name, message } }));
    if (kind !== "load") earlier = answered; // Nothing waits for the model.
  };
}
