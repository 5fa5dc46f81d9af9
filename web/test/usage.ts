import { type Hit, LabelIndex } from "riido-hints";

const menu = await LabelIndex.create(["Profile", { id: "team", label: "Members", fields: { role: ["admin"] } }], {
  model: { url: "menu.riido", publicKey: "RW" },
  synonyms: [["team", "crew"]],
});
const hits: Hit[] = await menu.search("pro", { limit: 5, allow: new Set(["team"]), where: { role: "admin" } });
hits.map(({ label, spans }) => spans.map((span) => label.slice(...span)));
menu.addEventListener("update", () => menu.top());
await menu.ready.catch(() => menu.retry());

// @ts-expect-error: a model needs a key or a digest
await LabelIndex.create([], { model: { url: "menu.riido" } });
// @ts-expect-error: an item needs a label
await menu.add({ id: "team" });
