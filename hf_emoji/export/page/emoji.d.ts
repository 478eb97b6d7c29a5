export interface Suggestion {
  emoji: string;
  name: string;
  score: number;
  category: string;
  subcategory: string;
  cluster: string;
}

export interface Options {
  /** How many suggestions; 5 unless given. */
  topK?: number;
  minScore?: number;
  onePerCluster?: boolean;
  allow?: string | string[];
  exclude?: string | string[];
  /** Lets the middle finger be suggested. */
  offensive?: boolean;
  skinTone?: "light" | "medium-light" | "medium" | "medium-dark" | "dark";
  /** The newest Unicode emoji version that your devices draw. */
  maxVersion?: number;
  /** The emojis that this user has sent, oldest first, or their counts. */
  history?: string | string[] | Record<string, number>;
}

export interface Suggester {
  /** Empty for a text with no words, or one that the model cannot read. */
  suggest(text: string, options?: Options): Promise<Suggestion[]>;
  /** By name, keyword, shortcode, misspelling or meaning. */
  search(query: string, options?: Options): Promise<Suggestion[]>;
  tokenize(text: string): number[];
  /** A sentence that says why a text may get no suggestions. */
  unreadable: string;
}

/** Reads the files beside this module. Nothing is requested afterwards. */
export function load(): Promise<Suggester>;
