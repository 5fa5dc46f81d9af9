// Drives the palette in headless Chromium: `node check.js PYTHON CHROMIUM [PICTURE.png]`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [python, executablePath, picture] = process.argv.slice(2);
assert(executablePath, "Chromium was not found; install it, or name it: make palette CHROMIUM=PATH");
const script = fileURLToPath(new URL("server.py", import.meta.url));
const server = spawn(python, [script, "0"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
const { value: address } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
assert(address, "the server did not start");

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 780, height: 440 }, deviceScaleFactor: 2 });
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
await page.goto(address);

const texts = (selector) => page.locator(selector).allTextContents();
const first = async (selector) => (await texts(selector))[0];
async function type(query) {
  await page.keyboard.press("Escape");
  await page.keyboard.type(query);
  await page.waitForFunction((typed) => [...document.querySelectorAll("ul")].every((list) => list.dataset.query === typed), query);
}

await type("profle");
assert.equal(await first("#hits span"), "Profile");
assert.equal(await first("#raw span"), "Profile");
await type("night theme");
assert.equal(await first("#hits span"), "Dark mode");
await type("relea");
assert.equal(await first("#hits mark"), "Relea"); // after an emoji
await type("script");
assert.equal(await first("#hits span"), "Insert <script> tag");
await type("zxx");
assert.deepEqual([await texts("#hits li"), await first("#status")], [[], "No match"]);

await type("proj");
const labels = await texts("#hits span");
for (const key of ["ArrowUp", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
assert.equal(await first("[aria-selected=true] span"), labels[1]);
assert.equal(await first("#status"), `Ran ${labels[1]}`);

await type("projcet");
if (picture) await page.screenshot({ path: picture });
assert.deepEqual(problems, []);
await browser.close();
console.log("The palette works.");
process.exit();
