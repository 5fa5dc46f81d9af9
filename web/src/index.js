// The package in a browser.
import { Client } from "./client.js";

export class LabelIndex extends Client {
  static get = (url, options) => fetch(url, options);

  static startWorker(receive, fail) {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => receive(event.data);
    worker.onerror = (event) => fail(event.message ?? "its script did not load");
    return worker;
  }

  static address(url) {
    return new URL(url, globalThis.document?.baseURI ?? location.href).href;
  }
}
