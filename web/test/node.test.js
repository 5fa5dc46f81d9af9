import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { LabelIndex } from "riido-hints";
import { replay } from "./replay.js";
import { serve } from "./site.js";

const { items, calls, runs, large, own } = JSON.parse(readFileSync("expected.json"));
const ids = (hits) => hits.map((hit) => hit.id);

async function opened(t, options, labels = items) {
  const menu = await LabelIndex.create(labels, options);
  t.after(() => menu.close());
  return menu;
}

async function served(t) {
  const site = await serve(".");
  t.after(site.close);
  return site;
}

for (const { options, outcomes } of runs) {
  test(`hits and errors are Python's, with ${JSON.stringify(options)}`, async () => {
    assert.deepEqual(await replay(LabelIndex, items, options, calls), outcomes);
  });
}

test("and in a large catalog", async () => {
  assert.deepEqual(await replay(LabelIndex, large.items, {}, large.calls), large.outcomes);
});

test("a model of one's own answers as Python does, signed or pinned", async () => {
  const { outcomes } = runs.find(({ options }) => options.model === "labels-32k");
  for (const trust of [{ publicKey: own.publicKey }, { sha256: own.sha256 }]) {
    assert.deepEqual(await replay(LabelIndex, items, { model: { url: "own.riido", ...trust } }, calls), outcomes);
  }
});

test("a model that nobody trusted vouches for is refused, and letters still match", async (t) => {
  const site = await served(t);
  const url = `${site.address}own.riido?v=2`;
  async function refusal(trust, message) {
    const menu = await opened(t, { model: { url, ...trust } });
    await assert.rejects(menu.ready, { name: "TrustError", message });
    await assert.rejects(menu.ready, (error) => error.message.startsWith(url));
    assert.equal((await menu.search("profle"))[0].id, "Profile");
    return menu;
  }
  await refusal({ publicKey: own.otherKey }, /not trusted/);
  await refusal({}, /not trusted/);
  await refusal({ sha256: "0".repeat(64) }, /its SHA-256 is/);
  site.rules.set("own.riido.minisig", (response) => response.writeHead(404).end());
  await refusal({ publicKey: own.publicKey }, /no signature/);
  site.rules.clear();
  site.rules.set("own.riido", (response) => response.end(readFileSync("own.riido").fill(0, 900, 901 + 8)));
  const menu = await refusal({ publicKey: own.publicKey }, /does not match/);
  site.rules.clear();
  await menu.retry();
});

test("updates made before the model arrives reach it, and the app is told to search again", async (t) => {
  const site = await served(t);
  const release = site.hold("own.riido");
  const menu = await opened(t, { model: { url: `${site.address}own.riido`, publicKey: own.publicKey } }, ["Old", "Kept"]);
  await Promise.all([menu.add("New"), menu.remove("Old")]);
  assert.deepEqual(ids(await menu.top()), ["Kept", "New"]);
  const updated = new Promise((resolve) => menu.addEventListener("update", resolve));
  release();
  await Promise.all([menu.ready, updated]);
  assert.deepEqual(ids(await menu.top()), ["Kept", "New"]);
});

test("answers come in the order of the calls, though one waits for a language", async (t) => {
  const menu = await opened(t, {}, ["Password"]);
  await menu.ready;
  const [queries, answered] = [["p", "пароль", "pa"], []];
  await Promise.all(queries.map((query) => menu.search(query).then(() => answered.push(query))));
  assert.deepEqual(answered, queries);
});

test("a filter that JSON cannot hold never shows more", async (t) => {
  const menu = await opened(t, { model: null });
  const found = async (options) => ids(await menu.search("london", options));
  assert.deepEqual(await found({ allow: new Set(["on"]) }), ["on"]);
  assert.deepEqual(await found({ allow: new Set() }), []);
  assert.deepEqual(await found({ where: new Map([["country", new Set(["GB"])]]) }), ["uk"]);
  const unusable = [
    { allow: () => false },
    { where: Promise.resolve({}) },
    { where: { country: undefined } },
    { where: new Map([["country", undefined]]) },
    { boost: { on: NaN } },
  ];
  for (const options of unusable) await assert.rejects(found(options), { name: "InputError" });
  await assert.rejects(found({ alow: [] }), /alow/);
});

test("bad items and unknown models are refused at once", async () => {
  await assert.rejects(LabelIndex.create([{ title: "Oops" }]), { name: "InputError", message: /^item 0/ });
  await assert.rejects(LabelIndex.create([], { model: "lables" }), { name: "InputError", message: /labels-32k/ });
  await assert.rejects(LabelIndex.create([], { model: { publicKey: own.publicKey } }), /no url/);
});

test("closing answers earlier calls and refuses later ones", async () => {
  const menu = await LabelIndex.create(["Profile"]);
  const [hits] = await Promise.all([menu.search("pro"), menu.close(), menu.close()]);
  assert.deepEqual(ids(hits), ["Profile"]);
  await assert.rejects(menu.search("pro"), /closed/);
});

test("a program ends without closing its index", () => {
  const program = `import { LabelIndex } from "riido-hints";
    console.log((await (await LabelIndex.create(["Profile"])).search("profle"))[0].id)`;
  assert.equal(String(execFileSync(process.execPath, ["--input-type=module", "-e", program], { timeout: 60_000 })), "Profile\n");
});

test("the types describe the package", () => {
  execFileSync("npx", ["tsc", "--noEmit", "--strict", "--module", "nodenext", "usage.ts"], { stdio: "inherit" });
});
