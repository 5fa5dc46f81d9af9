export type Value = string | number | boolean;

/** A string is its own id, as is the label of an item without one. */
export type Item =
  | string
  | {
      label: string;
      id?: string;
      /** Other names, matched as the label is. */
      aliases?: Iterable<string>;
      /** A description, whose words count for less. */
      context?: string;
      /** Its popularity, 1 by default. It orders matches of like quality. */
      weight?: number;
      /** Values by name, for `where`. */
      fields?: Record<string, Value | Iterable<Value> | null | undefined>;
    };

/** A model of your own. It is refused unless its signature holds, or it has the digest given. */
export type OwnModel = { url: string | URL } & (
  | {
      /** A minisign public key: its file's text or its base64 line. The signature is fetched from `url` + ".minisig". */
      publicKey: string | readonly string[];
      sha256?: string;
    }
  | { publicKey?: undefined; sha256: string }
);

export interface IndexOptions {
  /** "labels" by default. With `null`, only letters match, and no model is fetched. */
  model?: "labels" | "labels-32k" | OwnModel | null;
  /** Groups of words that stand for one another. */
  synonyms?: Iterable<Iterable<string>>;
  /** With `null`, other languages are not translated for the model, and their files are never fetched. */
  lexicon?: null;
}

export interface TopOptions {
  /** 10 by default. */
  limit?: number;
  /** How many of the best hits to pass over. */
  offset?: number;
  /** The only ids to consider. */
  allow?: Iterable<string>;
  /** Only the items that have, of every field named, one of the values given. */
  where?: Record<string, Value | Iterable<Value>> | ReadonlyMap<string, Value | Iterable<Value>>;
  /** By id, what to multiply an item's weight by. */
  boost?: Record<string, number> | ReadonlyMap<string, number>;
}

export interface SearchOptions extends TopOptions {
  /** By what this user typed before, the id that they then picked. */
  choices?: Record<string, string> | ReadonlyMap<string, string>;
  /** The score, from 0 to 1, that a suggestion needs, in place of the model's own rule. */
  cutoff?: number;
  /** The most typos to forgive in a word. 3, the default, leaves that to the word's length. */
  typos?: 0 | 1 | 2 | 3;
}

export interface Hit {
  id: string;
  label: string;
  /** From 0 to 1. */
  score: number;
  match: "exact" | "alias" | "prefix" | "words" | "acronym" | "typo" | "infix" | "context" | "partial" | "meaning" | "top";
  /** `label.slice(start, stop)` was matched, for each pair. */
  spans: [start: number, stop: number][];
  /** The alias that matched, if one did. */
  alias: string | null;
}

/**
 * Labels by id, searched in a worker. Calls take effect and are answered in the order that they were made.
 *
 * It fires `update` when a file arrives that an earlier search had to do without: search again to use it.
 * A failure rejects with an `Error` whose `name` is "InputError", "FormatError" or "TrustError", as in Python,
 * or else "DownloadError" or "WorkerError".
 */
export class LabelIndex extends EventTarget {
  private constructor();

  /** Resolves as soon as letters match. The model is fetched after that. */
  static create(items?: Iterable<Item>, options?: IndexOptions): Promise<LabelIndex>;

  /** Resolves when the model has arrived. If it rejects, letters still match. */
  readonly ready: Promise<void>;

  /** Fetches again what failed or was refused, and returns the new `ready`. */
  retry(): Promise<void>;

  search(query: string, options?: SearchOptions): Promise<Hit[]>;

  /** The weightiest labels, for a palette before any key is pressed. */
  top(options?: TopOptions): Promise<Hit[]>;

  /** An id that is present gets the new item. */
  add(items: Item | Iterable<Item>): Promise<void>;

  /** If any id is unknown, nothing is removed. */
  remove(ids: string | Iterable<string>): Promise<void>;

  /** Answers the calls already made, then stops the worker and frees its memory. */
  close(): Promise<void>;
}
