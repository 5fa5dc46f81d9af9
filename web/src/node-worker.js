import { parentPort } from "node:worker_threads";
import { get } from "./node-fetch.js";
import { serve } from "./server.js";

parentPort.on("message", serve((message) => parentPort.postMessage(message), get));
