// Emoji suggestions and search, on the device. Scoring is in the two graphs, and every table is in emojis.json.
import { Tokenizer } from "@huggingface/tokenizers";
import * as ort from "onnxruntime-web/wasm";

const UNKNOWN = 1;

async function bytes(url) {
  if (url.protocol === "file:") return globalThis.process.getBuiltinModule("node:fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
const json = async (url) => JSON.parse(new TextDecoder().decode(await bytes(url)));

export async function load() {
  ort.env.wasm.numThreads = 1; // threads would need headers that static servers do not send
  if (import.meta.url.startsWith("file:")) {
    ort.env.wasm.wasmBinary = await bytes(new URL(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm")));
  }
  // Each URL is written out, so that a bundler finds the file.
  const [data, tokenizerJson, modelBytes, scoresBytes] = await Promise.all([
    json(new URL("./emojis.json", import.meta.url)),
    json(new URL("./tokenizer.json", import.meta.url)),
    bytes(new URL("./model.onnx", import.meta.url)),
    bytes(new URL("./scores.onnx", import.meta.url)),
  ]);
  const model = await ort.InferenceSession.create(modelBytes);
  const scoring = await ort.InferenceSession.create(scoresBytes);
  const tokenizer = new Tokenizer(tokenizerJson, {});
  const sequences = new RegExp(data.patterns.emoji, "gu");
  const separators = new RegExp(data.patterns.separators, "gu");
  const bare = (emoji) => emoji.replace(/[\u{1F3FB}-\u{1F3FF}\uFE0E\uFE0F]/gu, "");
  const rowOf = new Map(data.emojis.map((row) => [bare(row.emoji), row]));
  const rowsIn = (emojis) => ([emojis].flat().join(" ").match(sequences) ?? []).map((typed) => [rowOf.get(bare(typed)), typed]);
  for (const index of data.indexes) {
    let start = 0;
    index.starts = [0, ...index.sizes.map((size) => (start += size))];
  }
  const known = (emojis) => rowsIn(emojis).filter(([row]) => row);

  function tokenize(text) {
    const cut = [...text].slice(0, data.maxCharacters).join("");
    if (tokenizerJson.model.type !== "BPE") return tokenizer.encode(cut).ids.slice(0, data.maxTokens);
    // The library's BPE leaves out the prefix that marks a character inside a word, so unknown words are spelled here.
    const ids = tokenizer.pre_tokenizer(tokenizer.normalizer(cut)).flatMap((word) => {
      const letters = () => [...word].map((letter, at) => tokenizer.token_to_id((at ? "##" : "") + letter) ?? UNKNOWN);
      return tokenizer.token_to_id(word) ?? letters().filter((id, at, all) => id !== UNKNOWN || all[at - 1] !== id);
    });
    return ids.slice(0, data.maxTokens);
  }

  function habits(history = []) {
    const sent = typeof history === "string" || Array.isArray(history)
      ? known(history).slice(-data.remembered)
      : Object.entries(history).flatMap(([emoji, count]) => known(emoji).map((each) => [...each, count]));
    const scale = Math.min(1, data.remembered / sent.reduce((sum, [, , count = 1]) => sum + count, 0));
    const counts = new Float32Array(data.labels);
    const tones = new Map(["", ...Object.keys(data.tones)].map((name) => [name, 0]));
    for (const [row, typed, count = 1] of sent) {
      if (row.label >= 0) counts[row.label] += scale * count;
      const tone = Object.keys(data.tones).find((name) => typed.includes(data.tones[name])) ?? "";
      if (row.toned) tones.set(tone, tones.get(tone) + count);
    }
    return { counts, usualTone: [...tones].reduce((best, each) => (each[1] > best[1] ? each : best))[0] };
  }

  async function answer(text, counts) {
    const ids = tokenize(text);
    if (!ids.length) return null;
    const { logits, readable } = await model.run({ input_ids: new ort.Tensor("int64", ids.map(BigInt), [1, ids.length]) });
    if (readable && !readable.data[0]) return null;
    return scoring.run({ logits, counts: new ort.Tensor("float32", counts, [1, data.labels]) });
  }

  function offering({ allow, exclude = [], offensive, maxVersion = Infinity }) {
    const [allowed, excluded] = [allow ?? [], exclude].map((emojis) => new Set(known(emojis).map(([row]) => row.folded)));
    return (row, askedFor) =>
      row.version <= maxVersion && !excluded.has(row.folded) &&
      (allow == null ? offensive || askedFor || !data.offensive.includes(row.emoji) : allowed.has(row.folded));
  }

  function best(scores, { topK = 5, minScore = 0, onePerCluster, skinTone, maxVersion = Infinity }, usualTone) {
    const results = [];
    const rows = [...scores.keys()].filter((at) => scores[at] > 0 && scores[at] >= minScore);
    for (const at of rows.sort((one, other) => scores[other] - scores[one])) {
      const { emoji, name, category, subcategory, cluster, toned, tonedVersion } = data.emojis[at];
      if (results.length === topK) break;
      if (onePerCluster && results.some((each) => each.cluster === cluster)) continue;
      const tone = toned && tonedVersion <= maxVersion && data.tones[skinTone || usualTone];
      results.push({ emoji: tone ? toned.replaceAll("*", tone) : emoji, name, score: scores[at], category, subcategory, cluster });
    }
    return results;
  }

  async function suggest(text, options = {}) {
    const { counts, usualTone } = habits(options.history);
    const scores = (await answer(text, counts))?.scores.data;
    const offered = offering(options);
    return scores ? best(data.emojis.map((row) => (row.isLabel && offered(row) ? scores[row.label] : 0)), options, usualTone) : [];
  }

  function matches(typed) {
    const worth = new Float64Array(data.emojis.length);
    for (const { terms, starts, rows, kinds } of data.indexes) {
      let term = 0;
      for (let step = 2 ** 20; step >= 1; step /= 2) if (terms[term + step - 1] < typed) term += step;
      for (; terms[term]?.startsWith(typed); term++) {
        for (let at = starts[term]; at < starts[term + 1]; at++) {
          worth[rows[at]] = Math.max(worth[rows[at]], data.worths[kinds[at]][terms[term] === typed ? 0 : 1]);
        }
      }
    }
    return worth;
  }

  async function search(query, options = {}) {
    const plain = query.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'");
    const words = plain.replace(separators, " ").trim();
    if (!words) return [];
    const { counts, usualTone } = habits(options.history);
    const [byName, byShortcode, ...byWord] = [`=${words}`, `:${words}`, ...words.split(" ", 20).map((word) => ` ${word}`)].map(matches);
    const [offered, colon] = [offering(options), query.trimStart().startsWith(":") ? data.withAColon : 1];
    const found = (meaning) => {
      const worth = data.emojis.map((row, at) => {
        const match = Math.max(byName[at], colon * byShortcode[at], Math.min(...byWord.map((each) => each[at])));
        const meant = row.isLabel && meaning ? meaning[row.label] : 0;
        const habit = row.isLabel ? Math.sqrt(1 + counts[row.label]) : 1;
        return offered(row, match >= data.askedFor) ? habit * Math.max(match * row.popularity, meant) : 0;
      });
      const total = worth.reduce((sum, each) => sum + each, 0);
      return best(worth.map((each) => each / total), options, usualTone);
    };
    const results = found();
    return results.length === (options.topK ?? 5) ? results : found((await answer(words, counts))?.meaning.data);
  }

  return { suggest, search, tokenize, unreadable: data.unreadable };
}
