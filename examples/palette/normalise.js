// The models' normalising step, for callers of an ONNX export. `runtime.text.normalise` is the reference.

// Marks that people leave out, and invisible formatting.
const DROPPED = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f\u{e0100}-\u{e01ef}]|(?!\u200b)\p{Cf}/gu;
const NEW_WORD = /(?<=[\p{Ll}\p{Nd}])(?=[\p{Lu}\p{Lt}])|(?<=[\p{Lu}\p{Lt}])(?=[\p{Lu}\p{Lt}](?!s(?!\p{Ll}))\p{Ll})/gu;
// Symbols, and characters of scripts without spaces, are words by themselves.
const ALONE = /[\p{So}\p{No}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\u{20000}-\u{3ffff}]/u;
const SPELT = { æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", þ: "th", ł: "l", ħ: "h" };

function fold(character) {
  if (!/[\p{L}\p{M}\p{N}\p{So}]/u.test(character)) return " ";
  const plain = character.normalize("NFKD").replace(DROPPED, "").toLowerCase().toUpperCase().toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, " ").replace(/./gu, (c) => SPELT[c] ?? c).normalize("NFC").trim();
  if (!plain) return /\p{So}/u.test(character) ? ` ${character} ` : " ";
  return ALONE.test(character) ? ` ${plain} ` : plain;
}

export function normalise(text) {
  return text.replace(/[\uff66-\uff9f]/g, (kana) => kana.normalize("NFKC")).normalize("NFC")
    .replace(DROPPED, "").replace(NEW_WORD, " ").replace(/./gsu, fold).replace(/ +/g, " ").trim();
}
