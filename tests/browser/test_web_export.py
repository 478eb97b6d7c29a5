import gzip
import json
import shutil
import subprocess
from pathlib import Path

import hf_emoji
from benchmarks import browser
from hf_emoji.export.onnx import export_onnx
from tests import samples

POSTS = [
    *(row["text"] for row in samples.posts(30)),
    *(
        "congrtas!! :D",
        "sooo saaad :(",
        "my grandma died",
        "",
        "😂",
        "#PizzaNight @bob https://t.co/x a.com/b me@x.org",
    ),
    *("ΟΔΟΣ İstanbul ǅ ½ ﬁ", "今晚吃披萨 pizza", "बहुत अच्छा", "می\u200cخواهم", "1️⃣ 👩🏽\u200d💻 © ♡", "yes " * 600),
]
QUERIES = ["piz", ":tada", ":+1:", ":-1", "doctor", "girafe", "Piñata", "thumbs up", "middle finger", "zzqx", ":"]


def test_the_page_answers_as_python_does_and_asks_for_nothing(page, site, web_export):
    found = browser.compared(page, site, hf_emoji.load(web_export), POSTS, QUERIES)
    assert (found["differences"], found["later requests"]) == ([], 0)
    assert len(gzip.compress((web_export / "model.onnx").read_bytes(), 6)) <= 10e6


def test_node_and_a_bundler(web_export, program, page, tmp_path):
    folder = shutil.copytree(web_export, tmp_path / "app", ignore=shutil.ignore_patterns("vendor"))
    subprocess.run([program("npm"), "install", "--ignore-scripts", "--no-audit", "vite@8"], cwd=folder, check=True)
    script = 'import("./emoji.js").then((module) => module.load()).then((emojis) => emojis.suggest("pizza night"))'
    command = [program("node"), "-e", f"{script}.then((found) => console.log(JSON.stringify(found)))"]
    assert json.loads(subprocess.check_output(command, cwd=folder))[0]["emoji"] == "🍕"

    shown = ".then((found) => (document.body.textContent = found[0].emoji))"
    (folder / "index.html").write_text(f'<meta charset="utf-8"><body><script type="module">{script}{shown}</script>')
    subprocess.run([program("node"), "node_modules/vite/bin/vite.js", "build"], cwd=folder, check=True)
    with browser.served(folder / "dist") as address:
        page.goto(address)
        page.get_by_text("🍕").wait_for()


def test_pieces_and_other_languages_in_the_page(page, tmp_path):
    model = Path(__file__).parents[1] / "stored/format-2/pieces"
    export_onnx(model, out := tmp_path / "web", web=True, languages=["de", "ru", "zh"])
    with browser.served(out) as address:
        found = browser.compared(page, address, loaded := hf_emoji.load(out), POSTS, ["piz", ":tada"])
        assert (found["differences"], found["later requests"]) == ([], 0)
        for query in ("Schildkrö", "арбу", "披萨"):
            ((in_page, _),) = page.evaluate(browser.ANSWER, ["search", [query], {"topK": 1}])
            assert in_page == [loaded.search(query, languages=["de", "ru", "zh"])[0]["emoji"]]
