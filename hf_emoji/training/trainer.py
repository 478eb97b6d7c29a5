"""transformers' Trainer with our batch order, optimisers and validation score."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm
from transformers import EarlyStoppingCallback, PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from ..models.base import EmojiModel, EmojiOutput
from ..models.labels import logits_name
from ..parallel import processes
from .examples import EpochOrder, Examples
from .schedules import Schedule
from .settings import TrainingSettings

ADAGRAD_DAMPING = 3e-4  # or the first sight of a rare n-gram would move it a whole step
COMPLETE = "complete"  # written last, so a checkpoint cut short is never resumed


class _Progress(TrainerCallback):
    def __init__(self) -> None:
        self.bar = tqdm(disable=True)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hidden = not state.is_world_process_zero
        self.bar = tqdm(None, "Training", state.max_steps, initial=state.global_step, disable=hidden, mininterval=1)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.bar.update()

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **_: Any) -> None:
        if state.is_world_process_zero:
            scores = "loss {eval_loss:.3f}, acc@1 {eval_acc@1:.1f}, acc@5 {eval_acc@5:.1f} on {eval_posts:,} posts"
            self.bar.write(f"Epoch {state.epoch:.0f}: validation {scores.format(**metrics)}", file=self.bar.fp)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        processes().wait_for_everyone()
        if state.is_world_process_zero:
            latest = Path(args.output_dir) / f"checkpoint-{state.global_step}"
            (latest / COMPLETE).touch()
            for older in set(latest.parent.glob("checkpoint-*")) - {
                latest,
                Path(state.best_model_checkpoint or latest),
            }:
                (older / COMPLETE).unlink(missing_ok=True)
                shutil.rmtree(older)

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.bar.close()


def _validation_scores(evaluation: Any) -> dict[str, float]:
    ranks, losses = evaluation.predictions.T
    return {
        "acc@1": 100 * np.mean(ranks <= 1),
        "acc@5": 100 * np.mean(ranks <= 5),
        # Mean reciprocal rank. The loss settles the ties that a small validation split has.
        "score": np.mean(1 / ranks) - 0.01 * np.mean(losses),
        "posts": len(ranks),
    }


class EmojiTrainer(Trainer):
    def __init__(
        self,
        model: EmojiModel,
        train: Examples,
        validation: Examples,
        schedule: Schedule,
        settings: TrainingSettings,
        folder: Path,
    ) -> None:
        on_cpu = processes(settings.cpu).device.type == "cpu"
        arguments = {
            "output_dir": str(folder),
            "num_train_epochs": schedule.epochs,
            "per_device_train_batch_size": schedule.batch_size,
            "per_device_eval_batch_size": 2 * schedule.batch_size,
            "learning_rate": schedule.learning_rate,
            "weight_decay": schedule.weight_decay,
            "warmup_steps": 0.03,
            "max_grad_norm": 0.0 if schedule.sparse else 5.0,
            "eval_strategy": "epoch",
            "save_strategy": "epoch",
            "logging_strategy": "epoch",
            "logging_nan_inf_filter": False,
            "load_best_model_at_end": True,
            "metric_for_best_model": "score",
            "restore_callback_states_from_checkpoint": True,
            "label_names": ["labels"],
            "remove_unused_columns": False,
            "seed": settings.seed,
            "use_cpu": on_cpu,
            "dataloader_pin_memory": False,
            "ddp_find_unused_parameters": False,
            "ddp_broadcast_buffers": False,  # or the spellings would travel in every step
            "disable_tqdm": True,
        }
        # Sparse updates are what makes fastText fast, but GPU collectives cannot share them.
        for module in model.modules():
            if isinstance(module, nn.Embedding):
                module.sparse = schedule.sparse and on_cpu and processes().num_processes == 1
        super().__init__(
            model,
            TrainingArguments(**arguments),
            data_collator=_as_it_is,
            train_dataset=train,
            eval_dataset=validation,
            compute_metrics=_validation_scores,
            callbacks=[EarlyStoppingCallback(settings.patience), _Progress()],
        )
        self.remove_callback(PrinterCallback)
        self.schedule = schedule

    def fit(self) -> None:
        """Train, from the last whole checkpoint if there is one."""
        saved = [marker.parent for marker in Path(self.args.output_dir).glob(f"checkpoint-*/{COMPLETE}")]
        latest = max(saved, key=lambda folder: int(folder.name.split("-")[1]), default=None)
        # Saying so outright keeps Adagrad's sparse steps from warning.
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            self.train(resume_from_checkpoint=latest and str(latest))
        self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False)

    def get_train_dataloader(self) -> DataLoader:
        size = self.args.train_batch_size
        order = EpochOrder(self.train_dataset, size * self.args.world_size, self.args.seed)
        return self.accelerator.prepare(DataLoader(self.train_dataset, size, sampler=order, collate_fn=_as_it_is))

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        """Posts of like length share a batch, or most of the work would be on padding."""
        posts, size = self.eval_dataset, self.args.eval_batch_size
        order = np.argsort(posts.sizes, kind="stable").tolist()
        return self.accelerator.prepare(DataLoader(posts, size, sampler=order, collate_fn=_as_it_is))

    def compute_loss(self, model: Any, inputs: dict[str, torch.Tensor], **_: Any) -> torch.Tensor:
        return self.train_dataset.loss(model, inputs)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        rate = self.args.learning_rate
        trained = {name: weights for name, weights in self.model.named_parameters() if weights.requires_grad}
        heads = [trained.pop(name) for name in list(trained) if name.startswith("heads.")]
        groups = [{"params": list(trained.values())}, {"params": heads, "lr": rate * self.schedule.head_rate}]
        if self.schedule.sparse:
            self.optimizer: Any = torch.optim.Adagrad(groups, rate, eps=ADAGRAD_DAMPING)
        else:
            self.optimizer = torch.optim.AdamW(groups, rate, weight_decay=self.args.weight_decay, fused=True)
        return self.optimizer

    def _get_grad_norm(self, model: Any, grad_norm: Any = None) -> Any:
        return grad_norm  # Trainer always computes one to log it, which sparse gradients do not allow

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # the estimate is for transformers, and costs a walk over all parameters in every step

    def save_model(self, output_dir: str, **_: Any) -> None:
        # On a GPU an LSTM's weights are views of one buffer, which safetensors refuses.
        if self.args.should_save:
            weights = {name: tensor.to("cpu", copy=True) for name, tensor in self.model.state_dict().items()}
            self.model.save_pretrained(output_dir, state_dict=weights)

    def prediction_step(self, model: Any, inputs: Any, prediction_loss_only: bool, ignore_keys: Any = None) -> tuple:
        """Keep only each post's rank and loss on the finest task, not all its logits."""
        with torch.no_grad():
            output: EmojiOutput = model(**inputs)
        task = next(task for task in ("emoji", "subcategory", "cluster", "category") if task in self.model.config.tasks)
        scores = output[logits_name(task)].float().log_softmax(1)
        right = scores.gather(1, self.model.group_of(task, inputs["labels"].device)[inputs["labels"], None])
        ranks = (~(scores < right)).sum(1).float()
        return output["loss"].mean(), torch.stack([ranks, -right[:, 0]], dim=1), inputs["labels"]


def _as_it_is(batch: Any) -> Any:
    return batch
