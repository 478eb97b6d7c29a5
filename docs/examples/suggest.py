"""pip install onnxruntime "tokenizers<1"; python suggest.py EXPORTED "pizza night" """

import json
import sys
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

folder, text = Path(sys.argv[1]), sys.argv[2]
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
session = onnxruntime.InferenceSession(folder / "model.onnx")
emojis = json.loads((folder / "config.json").read_bytes())["id2label"]

best = []
if ids := tokenizer.encode(text).ids:
    answer = dict(
        zip([each.name for each in session.get_outputs()], session.run(None, {"input_ids": [ids]}), strict=True)
    )
    if answer.get("readable", True):  # false for another language, or gibberish
        best = [emojis[str(label)] for label in (-answer["logits"][0]).argsort()]
print(*[emoji for emoji in best if emoji != "🖕"][:5])
