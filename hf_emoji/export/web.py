"""A text model as a folder for the browser and Node: the graphs, one ES module, and a page."""

import base64
import hashlib
import json
import os
import shutil
import tarfile
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import onnx
import torch
from huggingface_hub import cached_assets_path
from onnx import helper, numpy_helper
from tokenizers import Regex, normalizers

from ..emojis import fold, table
from ..emojis.catalogue import SKIN_TONES
from ..emojis.sequences import SEQUENCE
from ..errors import UserError
from ..files.atomic import new_file
from ..graph import trace
from ..models.labels import Labels
from ..runtime import history, ranking, search, search_index
from ..runtime.settings import DEFAULTS, SKIN_TONE_NAMES
from ..runtime.suggester import UNREADABLE, Suggester
from ..runtime.tokens import MAX_CHARACTERS, MAX_TOKENS

PAGE = Path(__file__).with_name("page")
# From each library, the files that the page loads, and the digest of the release that page/package.json names.
LIBRARIES = {
    "onnxruntime-web": (
        ("dist/ort.wasm.bundle.min.mjs", "dist/ort-wasm-simd-threaded.wasm"),
        "5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw==",
    ),
    "@huggingface/tokenizers": (
        ("dist/tokenizers.min.mjs",),
        "QcDF5ptcpX7hy2UBY2cMfNXnixwlvnIfEb8KQQU+UrrpPJZ9DCCuD5aBYfhrAQB0Q/IL7R3aOOXKoCWEUUJkUA==",
    ),
}
# Levels on each side of zero, for tensors of more than so many weights. Few compress well, and large tables bear that.
LEVELS = {4_000_000: 19, 1_000_000: 47, 10_000: 127}


def shrink(path: Path, levels_by_size: dict[int, int] = LEVELS) -> None:
    """Store large tensors as bytes. They become floats again on loading, so scores never depend on the batch."""
    model = onnx.load(path)
    graph, restoring = model.graph, []
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.dtype == np.float32 and weights.ndim > 1 and weights.size > min(levels_by_size):
            along = -1 if weights.shape[-1] <= weights.shape[-2] else -2
            levels = next(count for size, count in levels_by_size.items() if weights.size > size)
            scale = np.abs(weights).max(along, keepdims=True) / levels + np.float32(1e-12)
            tensor.CopyFrom(numpy_helper.from_array(np.round(weights / scale).astype(np.int8), f"{name}.bytes"))
            graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
            restoring += [
                helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT),
                helper.make_node("Mul", [f"{name}.floats", f"{name}.scale"], [name]),
            ]
    for node in restoring[::-1]:
        graph.node.insert(0, node)
    onnx.save(model, path)


class _Scores(torch.nn.Module):
    """Python's own scoring, as a graph."""

    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.traits = torch.from_numpy(history.traits_of(labels))

    def forward(self, logits: torch.Tensor, counts: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        meaning = (logits - ranking.MEANING_BALANCE * self.traits[0].log()).softmax(1)
        by_meaning = ranking.BY_MEANING * meaning * (meaning > ranking.LEAST_MEANING)
        return history.with_history(torch, logits.softmax(1), counts, self.traits), by_meaning


def _data(suggester: Suggester, languages: frozenset[str]) -> dict[str, object]:
    """The table of emojis, the search index, and every number that the module needs."""
    labels = suggester.labels
    entries, numbers = ranking.Ranker(labels, DEFAULTS).entry, search.rows_of(labels)
    emojis = [
        entries(known.emoji, label)
        | {"version": known.version, "toned": known.toned, "tonedVersion": known.toned_version}
        | {"folded": fold(known.emoji), "label": label, "isLabel": is_label, "popularity": popularity}
        for known, label, is_label, popularity in zip(
            table().values(), *(each.tolist() for each in numbers), strict=True
        )
    ]
    return {
        "emojis": emojis,
        "labels": len(labels.emojis),
        "indexes": [
            {"terms": each.terms, "sizes": np.diff(each.starts).tolist(), "rows": each.rows.tolist()}
            | {"kinds": "".join(map(str, each.kinds.tolist()))}
            for each in search_index.indexes(languages)
        ],
        "worths": search_index.WORTHS.tolist(),
        "patterns": {"emoji": SEQUENCE, "separators": search_index.SEPARATORS},
        "tones": dict(zip(SKIN_TONE_NAMES, SKIN_TONES, strict=True)),
        "offensive": sorted(ranking.OFFENSIVE),
        "unreadable": UNREADABLE,
        "withAColon": search.WITH_A_COLON,
        "askedFor": search.ASKED_FOR,
        "remembered": history.REMEMBERED,
        "maxCharacters": MAX_CHARACTERS,
        "maxTokens": MAX_TOKENS,
    }


def _pin_pictographs(path: Path) -> None:
    """Unicode 17 took signs such as ♡ out of this class, so browsers differ. The tokenizer's own list replaces it."""
    name, characters = r"\p{Extended_Pictographic}", "".join(map(chr, [*range(0xA0, 0xD800), *range(0x1F000, 0x20000)]))
    points = np.array(list(map(ord, normalizers.Replace(Regex(f"[^{name}]"), "").normalize_str(characters))))
    ranges = "".join(
        f"{chr(run[0])}-{chr(run[-1])}" for run in np.split(points, np.flatnonzero(np.diff(points) > 1) + 1)
    )
    path.write_text(path.read_text("utf-8").replace("\\" + name, ranges), "utf-8")


def _library(name: str, version: str) -> Path:
    """Its files in the cache, from the npm registry the first time."""
    (files, digest), folder = LIBRARIES[name], cached_assets_path("hf_emoji", "npm", f"{name}-{version}")
    if not all((folder / Path(file).name).exists() for file in files):
        registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
        try:
            with urlopen(f"{registry}/{name}/-/{name.rpartition('/')[2]}-{version}.tgz", timeout=60) as response:
                archive = response.read()
        except OSError as error:
            raise UserError(f"Cannot get {name} from {registry}. The first web export needs the network") from error
        if base64.b64encode(hashlib.sha512(archive).digest()).decode() != digest:
            raise UserError(f"{registry} gave other contents for {name} {version} than were published")
        with tarfile.open(fileobj=BytesIO(archive)) as package:
            for file in files:
                with new_file(folder / Path(file).name) as path:
                    path.write_bytes(package.extractfile(f"package/{file}").read())  # type: ignore[union-attr]
    return folder


def add_web_files(folder: Path, suggester: Suggester, languages: Sequence[str] | None) -> None:
    """To an ONNX export. The libraries are copied in, so that the page asks no other host for anything."""
    labels, searched = suggester.labels, suggester.searched(languages)
    if "emoji" not in labels.tasks:
        raise UserError("The web export needs a model with an emoji head")
    example = torch.ones(1, len(labels.emojis))
    inputs = {"logits": example, "counts": example + 1}
    onnx.save(trace(_Scores(labels), inputs, ["scores", "meaning"]), folder / "scores.onnx")
    data = json.dumps(_data(suggester, searched), ensure_ascii=False, separators=(",", ":"))
    (folder / "emojis.json").write_text(data, "utf-8")
    _pin_pictographs(folder / "tokenizer.json")
    shutil.copytree(PAGE, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / "vendor").mkdir()
    for name, version in json.loads((PAGE / "package.json").read_bytes())["dependencies"].items():
        for path in _library(name, version).glob("[!.]*"):
            # Some static servers know no type for .mjs.
            shutil.copyfile(path, folder / "vendor" / path.name.replace(".mjs", ".js"))
