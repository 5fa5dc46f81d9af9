// Fetches the files that Python lacks.
import { errorOf } from "./errors.js";

const PATIENCE_MS = 1000; // How long after a download starts a search still waits for it.
const RETRY_MS = 5000; // How long a failure stands, so that a file is not asked for at each keystroke.

const failure = (url, reason) => errorOf({ name: "DownloadError", message: `cannot download ${url}: ${reason}` });

export class Downloads {
  #started = new Map();
  #tried = new Set();

  /** `get` is like `fetch`. `files` has the address and digest of each of the package's own files. */
  constructor(get, files) {
    this.get = get;
    this.files = files;
  }

  /** A cached copy of any age will do, since its digest is checked. So it is there when the network is not. */
  async bundled(name) {
    const { url, integrity } = this.files[name];
    return this.#bytes(url, { integrity, cache: "force-cache" })
      .catch(() => this.#bytes(url, { integrity, cache: "reload" }))
      .catch(() => Promise.reject(failure(url, "the request failed, or the site answered with another file")));
  }

  /** The app's own file, or null if it is `optional` and the site has none. A second try passes the cache by. */
  async own(url, { optional = false } = {}) {
    const cache = this.#tried.has(url) ? "reload" : "default";
    this.#tried.add(url);
    return this.#bytes(url, { cache }).catch((error) => {
      if (optional && error.status === 404) return null;
      throw failure(url, error.message);
    });
  }

  /** Runs `download` once for a key. `done` is its outcome, and `soon` says whether it succeeds in time. */
  once(key, download) {
    const earlier = this.#started.get(key);
    if (earlier && !(performance.now() - earlier.failedAt > RETRY_MS)) return earlier;
    const done = download();
    const started = { done };
    started.soon = new Promise((resolve) => {
      const timer = setTimeout(resolve, earlier ? 0 : PATIENCE_MS, false);
      done
        .then(() => resolve(true), () => ((started.failedAt = performance.now()), resolve(false)))
        .finally(() => clearTimeout(timer));
    });
    this.#started.set(key, started);
    return started;
  }

  forget(key) {
    this.#started.delete(key);
  }

  forgetFailures() {
    for (const [key, { failedAt }] of this.#started) if (failedAt) this.#started.delete(key);
  }

  async #bytes(url, options) {
    const response = await this.get(url, options);
    if (!response.ok) throw Object.assign(new Error(`status ${response.status}`), { status: response.status });
    return new Uint8Array(await response.arrayBuffer());
  }
}
