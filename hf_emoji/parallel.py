"""Sharing work among the processes that `accelerate launch` starts."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any

from .errors import UserError


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main() -> bool:
    return process_count() == 1 or int(os.environ.get("RANK", 0)) == 0


def processes(cpu: bool = False) -> Any:
    """Accelerate's view of the launch. Unless told that there is no GPU, it starts unconnected copies."""
    import torch
    from accelerate import PartialState

    state = PartialState(cpu=cpu or not torch.accelerator.is_available())
    if state.num_processes != process_count():
        raise UserError(f"{process_count()} processes were launched, but accelerate connected {state.num_processes}")
    return state


def own_device(device: str | None) -> str | None:
    """Among several processes, each takes the device that accelerate gives it."""
    return device if process_count() == 1 else str(processes(device == "cpu").device)


def spread[Job, Result](work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """`map`, with the processes taking turns. Every process gets every result, in order."""
    if process_count() == 1:
        yield from map(work, jobs)
        return
    from accelerate.utils import gather_object

    rank = processes().process_index
    for turn in batched(jobs, process_count()):
        yield from gather_object([work(job) for job in turn[rank : rank + 1]])
