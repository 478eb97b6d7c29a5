"""The pipeline, the command line and the Space behind one set of methods, so that each case runs through all three.

An answer is a dictionary from emoji to score. A refusal is a ValueError, and any other error fails the test.
"""

import html
import json
import re
from pathlib import Path

import pytest
from gradio_client import Client, handle_file

import hf_emoji
from hf_emoji.demo import app
from hf_emoji.explain import explain
from hf_emoji.explain.pages import attention_html
from hf_emoji.files.reader import PostReader
from hf_emoji.runtime.post_file import PostFile
from hf_emoji.runtime.settings import RankingSettings


def scores(suggestions):
    return {each["emoji"]: each["score"] for each in suggestions}


class Pipeline:
    def __init__(self, request):
        self.model, self.photo_model = request.getfixturevalue("suggest"), request.getfixturevalue("trained")("fusion")

    def start(self, model):
        hf_emoji.load(model)

    def suggest(self, *posts):
        return list(map(scores, self.model(posts)))

    def describe(self, photo):
        return scores(hf_emoji.load(self.photo_model)({"image": photo}))

    def score(self, path, kind, **reading):
        PostFile(path, PostReader(**reading)).predict(
            self.model, out := path.with_name(f"out{kind}"), RankingSettings()
        )
        return out

    def page(self, post):
        return attention_html(explain(self.model, post))


class CommandLine:
    def __init__(self, request):
        self.cli, self.folder, trained = map(request.getfixturevalue, ("cli", "tmp_path", "trained"))
        self.photo_model = trained("fusion")

    def run(self, *arguments):
        try:
            return self.cli(*arguments)
        except SystemExit as stop:
            assert "\n" not in stop.code and "HF_EMOJI_DEBUG" not in stop.code
            raise ValueError(stop.code) from stop

    def start(self, model):
        self.run("predict", "hi", "--model", model)

    def suggest(self, *posts):
        lines = self.run("predict", "--json", "--", *(post or "" for post in posts)).splitlines()
        return [scores(json.loads(line)) for line in lines]

    def describe(self, photo):
        return scores(json.loads(self.run("predict", "--json", "--image", photo, "--model", self.photo_model)))

    def score(self, path, kind, **reading):
        options = [f"--{name.replace('_', '-')}={value}" for name, value in reading.items()]
        self.run("predict", "--input", path, "--output", out := path.with_name(f"out{kind}"), *options)
        return out

    def page(self, post):
        self.run("explain", post, "--html", out := self.folder / "why.html")
        return out.read_text("utf-8")


class Space:
    def __init__(self, request):
        self.client = request.getfixturevalue("client")

    @staticmethod
    def refuse(page):
        raise ValueError(html.unescape(re.fullmatch('<p class="notice" role="status">(.*)</p>', page)[1]))

    def start(self, model):
        app.build(str(model))

    def answer(self, post):
        return self.client.predict(post, api_name="/suggest")

    def suggest(self, *posts):
        return [scores(self.answer(post)["found"][:5]) for post in posts]

    def describe(self, photo):
        page = self.client.predict(handle_file(photo), "", None, api_name="/describe")[0]
        rows = re.findall(r"<span>(\S+) [^<]*</span><span>(\d+)%", page) or self.refuse(page)
        return {emoji: int(percent) / 100 for emoji, percent in rows}

    def score(self, path, kind, text_column="text", encoding="utf-8"):
        out, page, *_ = self.client.predict(handle_file(path), text_column, encoding, kind, api_name="/score")
        return Path(out or self.refuse(page))

    def page(self, post):
        return self.answer(post)["details"]


@pytest.fixture(scope="session")
def client(url, tmp_path_factory):
    return Client(url, verbose=False, download_files=tmp_path_factory.mktemp("downloads"))


@pytest.fixture(params=[Pipeline, CommandLine, Space])
def interface(request):
    return request.param(request)
