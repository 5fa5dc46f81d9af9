// The models' normalising step, for callers of an ONNX export. `model.analyser.normalise` is the reference.

// Marks that people leave out, and invisible formatting.
const DROPPED = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f\u{e0100}-\u{e01ef}]|(?!\u200b)\p{Cf}/gu;
const NEW_WORD = /(?<=[\p{Ll}\p{Nd}])(?=[\p{Lu}\p{Lt}])|(?<=[\p{Lu}\p{Lt}])(?=[\p{Lu}\p{Lt}](?!s(?!\p{Ll}))\p{Ll})/gu;
// Characters of scripts without spaces. `fold` puts each in <brackets>, for pairing.
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\u{20000}-\u{3ffff}]/u;
const SPELT = { æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", þ: "th", ł: "l", ħ: "h" };

function fold(character) {
  if (!/[\p{L}\p{M}\p{N}\p{So}]/u.test(character)) return " ";
  const plain = character.normalize("NFKD").replace(DROPPED, "").toLowerCase().toUpperCase().toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, " ").replace(/./gu, (c) => SPELT[c] ?? c).normalize("NFC").trim();
  if (!plain) return /\p{So}/u.test(character) ? ` ${character} ` : " ";
  if (/[\p{So}\p{No}]/u.test(character)) return ` ${plain} `;
  return UNSPACED.test(character) ? `<${plain}>` : plain;
}

// A model hashes a word's first 32 bytes, so a longer one that is not ASCII is followed by its last 32.
function withTail(word) {
  const bytes = new TextEncoder().encode(word);
  if (bytes.length <= 32 || bytes.length === word.length) return word;
  return `${word} ${new TextDecoder().decode(bytes.slice(-32)).replace(/^\ufffd+/, "")}`;
}

// `version` is the export's `riido.feature_version`.
export function normalise(text, version = 2) {
  let words = text.replace(/[\uff66-\uff9f]/g, (kana) => kana.normalize("NFKC")).normalize("NFC")
    .replace(DROPPED, "").replace(NEW_WORD, " ").replace(/./gsu, fold);
  if (version >= 2) words = words.replace(/<([^>]*)>(?=<([^>]*)>)/g, " $1 $1$2 ");
  words = words.replace(/[ <>]+/g, " ").trim();
  return version >= 2 ? words.replace(/\S+/g, withTail) : words;
}
