// The package in Node.
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { Client } from "./client.js";
import { get } from "./node-fetch.js";

export class LabelIndex extends Client {
  static get = get;

  static startWorker(receive, fail) {
    // The program's own flags, such as --eval, are not meant for the worker.
    return new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] })
      .on("message", receive)
      .on("error", (error) => fail(error.message));
  }

  static address(url) {
    return String(/^(file|https?):/.test(url) ? url : pathToFileURL(url));
  }
}
