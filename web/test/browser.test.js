// The package from a plain script and from Vite, and the palette example, in Chromium and in Firefox.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { build, createServer } from "vite";
import { launch, serve } from "./site.js";

const { items, calls, runs, own, meaning, russian } = JSON.parse(readFileSync("expected.json"));
writeFileSync("empty.html", '<!doctype html><link rel="icon" href="data:,">');

let browser, page, site, problems;
const texts = (selector) => page.$$eval(selector, (found) => found.map((each) => each.textContent));
const first = async (selector) => (await texts(selector))[0];
const labels = () => texts("#hits span");
const highlighted = () => first("[aria-selected=true] span");
const settled = () => page.waitForSelector("#hits[aria-busy=false]");
const shows = (label, selector = "#hits span") =>
  page.waitForFunction((query, text) => document.querySelector(query)?.textContent === text, {}, selector, label);

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function type(query) {
  await press("Escape");
  await page.keyboard.type(query);
  await settled();
}

async function visit() {
  await page.goto(site.address, { waitUntil: "domcontentloaded" });
  await page.focus("#query");
}

const openPalette = () => visit().then(settled);

/** Once the model is in, no `update` replaces the rows. */
async function openWithModel() {
  await openPalette();
  await type(meaning.query);
  await shows(meaning.label);
  await type("");
}

/** Holds back the page's requests to its worker. Returns a function that lets them through. */
async function delayAnswers() {
  await page.evaluate(() => {
    const [post, held] = [Worker.prototype.postMessage, []];
    Worker.prototype.postMessage = function (...message) {
      held.push(() => post.call(this, ...message));
    };
    window.release = () => ((Worker.prototype.postMessage = post), held.forEach((send) => send()));
  });
  return () => page.evaluate(() => window.release()).then(settled);
}

/** A test with a site and a page of its own. */
function check(name, steps, { folder = ".", headers } = {}) {
  test(name, async (t) => {
    [site, page, problems] = [await serve(folder, headers), await browser.newPage(), []];
    t.after(() => page.close().finally(site.close));
    // Firefox also reports a download that fails its digest.
    page.on("pageerror", ({ message }) => message.includes("integrity attribute") || problems.push(message));
    await page.setViewport({ width: 660, height: 480, deviceScaleFactor: 2 });
    await steps(t);
    assert.deepEqual(problems, []);
  });
}

function checkPackage() {
  check("hits and errors are Python's", async () => {
    await page.goto(`${site.address}empty.html`);
    const signed = { options: { model: { url: "own.riido", publicKey: own.publicKey } }, outcomes: runs[1].outcomes };
    for (const { options, outcomes } of [runs[0], signed]) {
      const replayed = await page.evaluate(async (json) => {
        const [{ LabelIndex }, { replay }] = [await import("/node_modules/riido-hints/index.js"), await import("/replay.js")];
        return JSON.stringify(await replay(LabelIndex, ...JSON.parse(json)));
      }, JSON.stringify([items, options, calls]));
      assert.deepEqual(JSON.parse(replayed), outcomes);
    }
  });

  check("letters match while the model is slow, and meaning joins when it comes", async () => {
    const release = site.hold("labels.riido");
    await openPalette();
    await type("profle");
    assert.equal(await highlighted(), "Profile");
    await type(meaning.query);
    assert.deepEqual(await labels(), []);
    release();
    await shows(meaning.label);
  });

  check("a failed model leaves letters working, and can be fetched again", async () => {
    site.rules.set("labels.riido", (response) => response.end("<!doctype html>")); // As a site's fallback page does.
    await openPalette();
    await page.waitForSelector("#letters-only", { visible: true });
    await type("profle");
    assert.equal(await highlighted(), "Profile");
    await type(meaning.query);
    site.rules.clear();
    await page.click("#letters-only button");
    await shows(meaning.label);
  });

  check("a language is fetched when first needed, and a slow one holds nothing up", async () => {
    const release = site.hold("lexicon-ru.riido");
    await openWithModel();
    assert.doesNotMatch(site.requested.join(), /lexicon-ru|han.txt/);
    await type(russian.query);
    assert.deepEqual(await labels(), []);
    await type("profle");
    assert.equal(await highlighted(), "Profile");
    await type(russian.query);
    release();
    await shows(russian.label);
    assert.equal(site.requested.filter((path) => path.endsWith("lexicon-ru.riido")).length, 1);
  });

  check("code that did not load can be fetched again", async () => {
    site.refuse("python.wasm");
    await openPalette();
    assert.match(await first("#status"), /did not load/);
    site.rules.clear();
    await press("Enter");
    await shows("New project");
    assert.doesNotMatch(await first("#status"), /Ran/);
  });

  check("it works under a strict Content Security Policy", async () => {
    await page.goto(`${site.address}empty.html`);
    const found = await page.evaluate(async () => {
      const { LabelIndex } = await import("/node_modules/riido-hints/index.js");
      const menu = await LabelIndex.create(["Profile"], { model: "labels-32k" });
      return menu.ready.then(() => menu.search("profle"));
    });
    assert.equal(found[0].id, "Profile");
  }, { headers: { "content-security-policy": "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'" } });

  check("it works offline once cached", async () => {
    for (const _ of ["online", "offline"]) {
      await page.goto(`${site.address}empty.html`);
      await openWithModel();
      site.close();
    }
  }, { headers: { "cache-control": "max-age=3600" } });
}

function checkPalette(name) {
  check("typos, contexts, aliases and markup", async () => {
    await openWithModel();
    for (const [query, label] of [["profle", "Profile"], ["colour theme", "Dark mode"], ["script", "Insert <script> tag"]]) {
      await type(query);
      assert.equal(await highlighted(), label);
    }
    await type("relea");
    assert.equal(await first("#hits mark"), "Relea"); // After an emoji.
    await type("2fa");
    assert.equal(await first("#hits small"), "2FA");
    await type("zxx");
    assert.deepEqual([await labels(), await first("#status")], [[], "No match"]);
    await type("projcet");
    if (process.env.PICTURE && name === "chrome") await (await page.$("body")).screenshot({ path: process.env.PICTURE });
  });

  check("keys and clicks run a row, which then comes before the popular ones", async () => {
    await openWithModel();
    assert.equal(await highlighted(), "New project");
    await type("proj");
    const rows = await labels();
    await press("ArrowUp", "ArrowDown", "ArrowDown", "Enter");
    assert.equal(await first("#status"), `Ran ${rows[1]}`);
    await page.click("#hit-2");
    assert.deepEqual([await highlighted(), await first("#status")], [rows[2], `Ran ${rows[2]}`]);
    assert.equal(await page.evaluate(() => document.activeElement.id), "query");
    await openWithModel();
    assert.deepEqual((await labels()).slice(0, 2), [rows[2], rows[1]]);
  });

  check("while a search is pending it shows, and what runs is the highlighted row or nothing", async () => {
    await openWithModel();
    const place = (await labels()).indexOf("Profile");
    const opacity = (value) => page.waitForFunction((wanted) => getComputedStyle(pending).opacity === wanted, {}, value);

    let release = await delayAnswers();
    await page.keyboard.type("profile");
    await opacity("1");
    await press("Enter");
    assert.equal(await highlighted(), undefined);
    assert.doesNotMatch(await first("#status"), /Ran/);
    await press(...Array(place + 1).fill("ArrowDown"), "Enter");
    assert.deepEqual([await highlighted(), await first("#status")], ["Profile", "Ran Profile"]);
    await release();
    await opacity("0");
    assert.deepEqual([await highlighted(), await first("#status")], ["Profile", "Ran Profile"]);

    // The row that was picked is not in the answer, so Enter must not run another in its place.
    await type("delete");
    const answer = await labels();
    await type("");
    const other = (await labels()).findIndex((label) => !answer.includes(label));
    release = await delayAnswers();
    await page.keyboard.type("delete");
    await press(...Array(other + 1).fill("ArrowDown"));
    await release();
    await press("Enter");
    assert.deepEqual([await labels(), await highlighted()], [answer, undefined]);
    assert.doesNotMatch(await first("#status"), /Ran/);
  });

  check("a click during a pending search runs that row, and the answer still comes", async () => {
    await openWithModel();
    const clicked = (await labels())[1];
    const release = await delayAnswers();
    await page.keyboard.type("audit");
    await page.click("#hit-1");
    await release();
    assert.deepEqual([(await labels())[0], await first("#status")], ["Audit log", `Ran ${clicked}`]);
  });

  check("what is typed before the code arrives is searched, and nothing runs", async () => {
    const release = site.hold("python.wasm");
    await visit();
    await page.keyboard.type("delete");
    await press("ArrowDown", "Enter");
    release();
    await shows("Delete account");
    assert.doesNotMatch(await first("#status"), /Ran/);
  });

  check("Korean is searched as it is composed, and the Enter that ends a syllable runs nothing", async () => {
    await openWithModel();
    // Only Chromium lets a test drive its input method. Firefox gets the events that one sends.
    const method = name === "chrome" && (await page.createCDPSession());
    const compose = (text) =>
      method
        ? method.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length })
        : page.$eval("#query", (input, data) => {
            input.value = data;
            input.dispatchEvent(new InputEvent("input", { data, isComposing: true }));
          }, text);
    for (const text of ["ㅇ", "아", "알", "알ㄹ", "알리", "알림"]) {
      await compose(text).then(settled);
      if (text.length > 1) assert.equal(await highlighted(), "알림 설정");
    }
    if (method) await method.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
    else await page.$eval("#query", (input) => input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", isComposing: true })));
    assert.doesNotMatch(await first("#status"), /Ran/);
    if (method) await method.send("Input.insertText", { text: "알림" }).then(settled);
    await press("Enter");
    assert.equal(await first("#status"), "Ran 알림 설정");
  });

  check("its `npm start` gives help, and gets past a busy port", async (t) => {
    const vite = "node_modules/.bin/vite";
    assert.match(String(execFileSync(vite, ["--help"])), /Usage/);
    const busy = ["--host", "127.0.0.1", "--port", new URL(site.address).port];
    const server = spawn(vite, busy, { env: { ...process.env, NO_COLOR: "1" }, stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => server.kill());
    for await (const line of createInterface(server.stdout)) if ((site.address = line.match(/http\S+/)?.[0])) break;
    await openWithModel();
  });

  check("a phone shows the confirmation", async () => {
    await page.setViewport({ width: 360, height: 330 }); // The height is what its keyboard leaves.
    await openWithModel();
    await page.click("#hit-5");
    const { y, height } = await (await page.$("#status")).boundingBox();
    assert(y >= 0 && y + height <= 330 && (await first("#status")).startsWith("Ran"));
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
}

function checkVite() {
  async function findsByMeaning(address) {
    await page.goto(address);
    await (await page.waitForSelector("input")).type(meaning.query);
    await shows(meaning.label, "li");
  }

  check("the manual's React component works in Vite's build", () => findsByMeaning(`${site.address}dist/`), { folder: "react" });

  check("and from Vite's development server", async (t) => {
    const server = await createServer({ root: "react", logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
    t.after(() => server.close());
    await server.listen();
    await findsByMeaning(server.resolvedUrls.local[0]);
  });
}

before(async () => {
  const [, component] = readFileSync("browser.md", "utf8").match(/```jsx\n(.*?)```/s);
  mkdirSync("react");
  writeFileSync("react/Search.jsx", component);
  writeFileSync("react/index.html", '<!doctype html><div id="root"></div><script type="module" src="main.jsx"></script>');
  writeFileSync("react/main.jsx", `import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    import items from "../commands.json";
    import { Search } from "./Search.jsx";
    createRoot(root).render(<StrictMode><Search items={items} /></StrictMode>);`);
  await build({ root: "react", base: "./", logLevel: "error" });
});

for (const name of ["chrome", "firefox"]) {
  describe(name, () => {
    before(async () => (browser = await launch(name)));
    after(() => browser?.close());
    checkPackage();
    checkPalette(name);
    checkVite();
  });
}
