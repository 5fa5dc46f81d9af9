import { readFile } from "node:fs/promises";

/** Node's `fetch` reads no files, and takes longer to load than Python does to start. */
export async function get(url, options) {
  if (!url.startsWith("file:")) return fetch(url, options);
  const bytes = await readFile(new URL(url)).catch((error) => {
    if (error.code !== "ENOENT") throw error;
  });
  return { ok: Boolean(bytes), status: bytes ? 200 : 404, arrayBuffer: () => bytes };
}
