// Ranks a catalog in Node, with no Python at run time.
//
//   riido export-onnx code --text -o code.onnx
//   npm install
//   node rank.js code.onnx ../request.json

import { readFileSync } from "node:fs";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { normalise } from "./normalise.js";

const bytesOf = (text) => new TextEncoder().encode(normalise(text));

async function scoresOf(session, query, texts) {
  const rows = texts.map(bytesOf);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const matrix = new Uint8Array(rows.length * width);
  rows.forEach((row, index) => matrix.set(row, index * width));
  const { scores } = await session.run({
    query: new Tensor("uint8", bytesOf(query)),
    documents: new Tensor("uint8", matrix, [rows.length, width]),
  });
  return scores.data;
}

const [model, request] = process.argv.slice(2);
const { query, documents } = JSON.parse(readFileSync(request, "utf8"));
const session = await InferenceSession.create(readFileSync(model));
const scores = await scoresOf(session, query, documents.map(({ text }) => text));
const ranked = documents.map(({ id }, index) => ({ id, score: scores[index] })).sort((a, b) => b.score - a.score);
for (const { id, score } of ranked.slice(0, 5)) console.log(score.toFixed(2).padStart(6), id);
