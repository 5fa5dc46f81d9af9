// A plain file server on a free port, and the browsers that visit it.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import puppeteer from "puppeteer-core";

export const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css" };
const PROGRAMS = { chrome: ["chromium", "chromium-browser", "google-chrome"], firefox: ["firefox", "firefox-esr"] };

/** `site.rules` maps a file's name to a function of the response, which may wait, or answer in the file's place. */
export async function serve(folder, headers = { "cache-control": "no-store" }) {
  const site = { requested: [], rules: new Map() };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, site.address).pathname.replace(/\/$/, "/index.html");
    const name = path.split("/").pop();
    site.requested.push(path);
    await site.rules.get(name)?.(response);
    if (response.writableEnded) return;
    const content = await readFile(join(folder, path)).catch(() => null);
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    response.writeHead(content ? 200 : 404, { "content-type": type, ...headers }).end(content);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return Object.assign(site, {
    address: `http://127.0.0.1:${server.address().port}/`,
    /** Keeps a file back, until the function that this returns is called. */
    hold(name) {
      const { promise, resolve } = Promise.withResolvers();
      site.rules.set(name, () => promise);
      return resolve;
    },
    refuse: (name) => site.rules.set(name, (response) => response.writeHead(503).end()),
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

export function launch(browser, options) {
  const paths = PROGRAMS[browser].flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = paths.find(existsSync);
  if (!executablePath) throw new Error(`none of ${PROGRAMS[browser].join(", ")} is on PATH; install one`);
  const flags = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  return puppeteer.launch({ browser, executablePath, args: browser === "chrome" ? flags : [], ...options });
}
