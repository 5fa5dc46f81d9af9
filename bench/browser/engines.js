// Each engine as a page would use it. `open(items)` gives `search(query)`, which gives ids, and perhaps `ready`.
const LIMIT = 10;
const ids = (hits) => hits.map((hit) => hit.id);

const ours = (model) => async (items) => {
  const { LabelIndex } = await import("./node_modules/riido-hints/index.js");
  const menu = await LabelIndex.create(items, { model });
  return { search: (query, cutoff) => menu.search(query, { cutoff }).then(ids), ready: menu.ready };
};

let miniLm;

/** The 8-bit model on the smallest build. It has one thread, since more need special headers. */
async function loadMiniLm() {
  const get = (name) => fetch(name).then((response) => (name.endsWith(".json") ? response.json() : response.bytes()));
  const [ort, { Tokenizer }, model, ...vocabulary] = await Promise.all([
    import("./node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs"),
    import("./node_modules/@huggingface/tokenizers/dist/tokenizers.min.mjs"),
    ...["model_quantized.onnx", "tokenizer.json", "tokenizer_config.json"].map(get),
  ]);
  ort.env.wasm.numThreads = 1;
  const [session, tokenizer] = [await ort.InferenceSession.create(model), new Tokenizer(...vocabulary)];

  async function encodeAlike(rows) {
    const shape = [rows.length, rows[0].length];
    const tensor = (value) => new ort.Tensor("int64", BigInt64Array.from(rows.flat(), (id) => BigInt(value ?? id)), shape);
    const { last_hidden_state: states } = await session.run({ input_ids: tensor(), attention_mask: tensor(1), token_type_ids: tensor(0) });
    const [, length, width] = states.dims;
    return rows.map((_, row) => {
      const [sum, tokens] = [new Float32Array(width), states.data.subarray(row * length * width)];
      for (let i = 0; i < length * width; i++) sum[i % width] += tokens[i];
      const norm = Math.hypot(...sum);
      return sum.map((value) => value / norm);
    });
  }

  /** Texts of one length share a batch, so none is padded. */
  return async (texts) => {
    const [rows, vectors] = [texts.map((text) => tokenizer.encode(text).ids), []];
    for (const places of Map.groupBy(rows.keys(), (place) => rows[place].length).values()) {
      (await encodeAlike(places.map((place) => rows[place]))).forEach((vector, i) => (vectors[places[i]] = vector));
    }
    return vectors;
  };
}

function dot(one, other) {
  let sum = 0;
  for (let i = 0; i < one.length; i++) sum += one[i] * other[i];
  return sum;
}

export default {
  "riido-hints": ours("labels"),
  "riido-hints, labels-32k": ours("labels-32k"),
  "riido-hints, no model": ours(null),

  async "onnxruntime-web, MiniLM"(items) {
    const encode = await (miniLm ??= loadMiniLm());
    const vectors = await encode(items.map(({ label, context }) => `${label} ${context}`));
    async function search(query) {
      const [wanted] = await encode([query]);
      const scored = items.map(({ id }, place) => ({ id, score: dot(wanted, vectors[place]) }));
      return ids(scored.sort((a, b) => b.score - a.score).slice(0, LIMIT));
    }
    return { search };
  },

  async "fuse.js"(items) {
    const { default: Fuse } = await import("./node_modules/fuse.js/dist/fuse.min.mjs");
    const fuse = new Fuse(items, { keys: [{ name: "label", weight: 2 }, "context"], ignoreDiacritics: true });
    return { search: (query) => fuse.search(query, { limit: LIMIT }).map((hit) => hit.item.id) };
  },

  async minisearch(items) {
    const { default: MiniSearch } = await import("./node_modules/minisearch/dist/es/index.js");
    const searchOptions = { boost: { label: 2 }, fuzzy: 0.3, prefix: (_, place, words) => place === words.length - 1 };
    const index = new MiniSearch({ fields: ["label", "context"], searchOptions });
    index.addAll(items);
    return { search: (query) => ids(index.search(query).slice(0, LIMIT)) };
  },
};
