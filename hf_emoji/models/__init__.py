"""The architectures. These files are copied beside checkpoints, so they import nothing else of ours.

`labels` and `layout` need no torch, because the runtime reads checkpoints through them.
"""
