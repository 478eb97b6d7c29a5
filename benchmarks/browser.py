"""The web export in Chromium: whether it answers as Python does, how large it is, and how fast.

python -m benchmarks.browser CORPORA --work runs/web
"""

import argparse
import gzip
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

import hf_emoji
from hf_emoji.export.onnx import export_onnx
from hf_emoji.files.reader import PostReader
from hf_emoji.runtime.tokens import ids_of

HISTORY = ["🙃", "👍🏽", "🙃", "😂", "🙏🏽", "🤷🏽\u200d♀️", "🔥"]
# Each in Python's spelling and in the module's.
OPTIONS: list[tuple[dict[str, Any], dict[str, Any]]] = [
    ({}, {}),
    ({"history": HISTORY}, {"history": HISTORY}),
    (
        {"one_per_cluster": True, "exclude": "😂", "skin_tone": "dark", "max_version": 12, "history": {"🎉": 300}},
        {"onePerCluster": True, "exclude": "😂", "skinTone": "dark", "maxVersion": 12, "history": {"🎉": 300}},
    ),
]
ANSWER = """async ([method, texts, options]) => {
    const answers = [];
    for (const text of texts) {
        const started = performance.now(), found = await emojis[method](text, options);
        answers.push([method === "tokenize" ? found : found.map((each) => each.emoji), performance.now() - started]);
    }
    return answers;
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def compared(page: Any, address: str, model: Any, posts: Sequence[str], queries: Sequence[str]) -> dict[str, Any]:
    page.goto(address)
    page.get_by_text("Type a message").wait_for()
    page.evaluate("async () => { window.emojis = await (await import('./emoji.js')).load() }")
    requests, differences, times = list[Any](), list[Any](), []
    page.on("request", lambda request: requests.append(request))
    page.locator("#message").press_sequentially("pizza :tad")
    page.get_by_role("button", name="party popper").click()
    for post, (ids, _) in zip(posts, page.evaluate(ANSWER, ["tokenize", posts, {}]), strict=True):
        differences += [("tokens", post)] * (ids != ids_of(model.splitter, post))
    for in_python, in_page in OPTIONS:
        for method, call, texts in (("suggest", model, posts), ("search", model.search, queries)):
            for text, (found, took) in zip(texts, page.evaluate(ANSWER, [method, texts, in_page]), strict=True):
                differences += [(method, text, in_page)] * (
                    found != [each["emoji"] for each in call(text, **in_python)]
                )
                times += [took] * (method == "suggest" and bool(found))
    return {"differences": differences, "later requests": len(requests), "median ms": float(np.median(times))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", default=hf_emoji.checkpoint())
    options = parser.parse_args()
    export_onnx(options.model, options.work, web=True)
    posts = []
    for kind in ("everyday", "languages"):
        files = sorted((options.corpora / kind).iterdir())
        posts += [row["text"] for path in files for row in islice(PostReader().rows(path), 1000 // len(files) + 1)][
            :1000
        ]
    queries = [word for post in posts[:200] for word in post.split()[:1]]
    sizes = {path.name: len(gzip.compress(path.read_bytes())) / 1e6 for path in options.work.rglob("*.*")}
    print(f"Compressed: the model {sizes['model.onnx']:.1f} MB, everything {sum(sizes.values()):.1f} MB")
    with served(options.work) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        print(len(posts), "posts:", compared(page, address, hf_emoji.load(options.work), posts, queries))


if __name__ == "__main__":
    main()
