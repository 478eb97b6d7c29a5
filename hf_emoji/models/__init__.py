"""The four architectures. These files are copied beside checkpoints, so they import nothing else of ours."""

import transformers  # noqa: F401  (sets off registration before any file here is half imported)
