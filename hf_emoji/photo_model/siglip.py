"""SigLIP's image tower as a timm backbone, so that the ordinary image model can hold it."""

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from ..files.downloads import explained

REPOSITORY = "google/siglip-base-patch16-224"
BACKBONE = "vit_base_patch16_siglip_224"
PREPROCESSING = {"size": {"height": 224, "width": 224}, "resample": 3, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
RENAMED = {
    "vision_model.": "",
    "embeddings.patch_embedding": "patch_embed.proj",
    "encoder.layers": "blocks",
    "self_attn.out_proj": "attn.proj",
    "layer_norm": "norm",
    "post_layernorm": "norm",
    "head.attention.out_proj": "head.proj",
    "head.layernorm": "head.norm",
    "head.probe": "head.latent",
    "head.": "attn_pool.",
}


def tower_weights() -> dict[str, torch.Tensor]:
    with explained(REPOSITORY):
        path = hf_hub_download(REPOSITORY, "model.safetensors")
    weights = {}
    with safe_open(path, "pt") as file:
        for key in filter(lambda key: key.startswith("vision_model."), file.keys()):
            name = key
            for theirs, timms in RENAMED.items():
                name = name.replace(theirs, timms)
            weights[name] = file.get_tensor(key)
    weights["pos_embed"] = weights.pop("embeddings.position_embedding.weight")[None]
    for kind in ("weight", "bias"):
        for block in {name.split(".self_attn")[0] for name in weights if ".self_attn" in name}:
            weights[f"{block}.attn.qkv.{kind}"] = torch.cat(
                [weights.pop(f"{block}.self_attn.{part}_proj.{kind}") for part in "qkv"]
            )
        query, key, value = weights.pop(f"attn_pool.attention.in_proj_{kind}").chunk(3)
        weights |= {f"attn_pool.q.{kind}": query, f"attn_pool.kv.{kind}": torch.cat([key, value])}
    return weights
