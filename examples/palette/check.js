// Drives the palette in headless Chromium: `node check.js PYTHON CHROMIUM [PICTURE.png]`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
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

let page;
const texts = (selector) => page.locator(selector).allTextContents();
const first = async (selector) => (await texts(selector))[0];
const settled = () => page.waitForSelector("#hits[aria-busy=false]", { state: "attached" });

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function type(query) {
  await press("Escape");
  await page.keyboard.type(query);
  await settled();
}

/** Holds back the server's replies. Returns a function that lets them through, the oldest last. */
async function delayReplies() {
  const held = [];
  await page.route("**/search?*", (route) => held.unshift(route));
  return async () => {
    for (const route of held.splice(0)) await route.continue().catch(() => {}); // The page may have cancelled it.
    await page.unrouteAll();
    await settled();
  };
}

async function check(name, steps, options = {}) {
  page = await browser.newPage({ viewport: { width: 660, height: 480 }, deviceScaleFactor: 2, ...options });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
  await page.goto(address);
  await settled();
  await steps();
  assert.deepEqual(problems, []);
  await page.close();
  console.log(`ok  ${name}`);
}

await check("typos, meaning, aliases and markup", async () => {
  for (const [query, label] of [["profle", "Profile"], ["night theme", "Dark mode"], ["script", "Insert <script> tag"]]) {
    await type(query);
    assert.equal(await first("#hits span"), label);
  }
  await type("relea");
  assert.equal(await first("#hits mark"), "Relea"); // after an emoji
  await type("2fa");
  assert.equal(await first("#hits small"), "2FA");
  await type("zxx");
  assert.deepEqual([await texts("li"), await first("#status")], [[], "No match"]);
  await type("projcet");
  if (picture) await page.screenshot({ path: picture, clip: await page.locator("body").boundingBox() });
});

await check("popular and recent commands come before any typing", async () => {
  assert.equal(await first("#hits span"), "New project");
  for (const query of ["audit", "invoices"]) await type(query).then(() => press("Enter"));
  await page.reload();
  await settled();
  assert.deepEqual((await texts("#hits span")).slice(0, 3), ["Invoices", "Audit log", "New project"]);
});

await check("keys and clicks choose a row", async () => {
  await type("proj");
  const labels = await texts("#hits span");
  await press("ArrowUp", "ArrowDown", "ArrowDown", "Enter");
  assert.deepEqual([await first("[aria-selected=true] span"), await first("#status")], [labels[1], `Ran ${labels[1]}`]);
  await page.click("#hit-2");
  assert.deepEqual([await first("[aria-selected=true] span"), await first("#status")], [labels[2], `Ran ${labels[2]}`]);
  assert.equal(await page.evaluate(() => document.activeElement.id), "query");
});

await check("slow replies neither run an old row nor move the selection", async () => {
  await type("proj");
  const labels = await texts("#hits span");
  await type("delete");
  let release = await delayReplies();
  await page.fill("#query", "pr");
  await page.keyboard.type("oj");
  await press("ArrowDown", "Enter");
  assert.doesNotMatch(await first("#status"), /Ran/);
  await release();
  assert.deepEqual([await first("[aria-selected=true] span"), await first("#status")], [labels[1], `Ran ${labels[1]}`]);

  release = await delayReplies();
  await page.fill("#query", "delete");
  await press("Enter", "Escape");
  await release();
  assert.doesNotMatch(await first("#status"), /Ran/);
});

await check("the raw model runs in the browser", async () => {
  await type("profle");
  await page.click("summary");
  assert.match(await page.locator("#raw li").first().textContent(), /^Profile /);
});

// The height is what a phone's keyboard leaves.
const phone = { viewport: { width: 360, height: 330 }, hasTouch: true, isMobile: true };
await check("a phone shows the confirmation", async () => {
  await page.tap("#hit-5");
  const { y, height } = await page.locator("#status", { hasText: "Ran" }).boundingBox();
  assert(y >= 0 && y + height <= phone.viewport.height);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), phone.viewport.width);
}, phone);

await check("nothing runs once the server has stopped", async () => {
  await type("delete");
  server.kill();
  await once(server, "exit");
  await page.fill("#query", "dark");
  await press("Enter");
  await settled();
  assert.deepEqual(await texts("#hits li"), []);
  assert.match(await first("#status"), /^The server does not answer/);
});

await browser.close();
