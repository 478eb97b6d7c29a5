// node suggest.mjs EXPORTED "pizza night"
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";
import { Tokenizer } from "tokenizers";

const [folder, text] = process.argv.slice(2);
const tokenizer = Tokenizer.fromFile(`${folder}/tokenizer.json`);
const session = await ort.InferenceSession.create(readFileSync(`${folder}/model.onnx`));
const emojis = JSON.parse(readFileSync(`${folder}/config.json`, "utf8")).id2label;

const ids = (await tokenizer.encode(text)).getIds();
let best = [];
if (ids.length) {
  const input_ids = new ort.Tensor("int64", ids.map(BigInt), [1, ids.length]);
  const { logits, readable } = await session.run({ input_ids });
  // `readable` is false for another language, or gibberish.
  if (readable?.data[0] ?? true) {
    best = [...logits.data.keys()].sort((a, b) => logits.data[b] - logits.data[a]).map((label) => emojis[label]);
  }
}
console.log(best.filter((emoji) => emoji !== "🖕").slice(0, 5).join(" "));
