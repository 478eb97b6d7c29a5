"""Downloading from the Hub, and its failures as one line each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wrapt import lazy_import

from ..checkpoints import SHIPPED
from ..errors import UserError

hub, constants, errors = map(lazy_import, ("huggingface_hub", "huggingface_hub.constants", "huggingface_hub.errors"))

TRY_AGAIN = "Check the name, or try again later"
NO_TOKEN = "No Hugging Face token was found. Run 'hf auth login', or set HF_TOKEN"


@contextmanager
def explained(repository: str) -> Iterator[None]:
    try:
        yield
    except errors.LocalTokenNotFoundError as error:
        raise UserError(NO_TOKEN) from error
    except errors.HFValidationError as error:
        raise UserError(f"'{repository}' is no valid Hub id. Write it as account/name") from error
    except errors.RepositoryNotFoundError as error:
        raise UserError(f"The Hub has no {repository}. Check the name, or run 'hf auth login'") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = "Check that your token may do this ('hf auth login')" if status in (401, 403) else TRY_AGAIN
        raise UserError(f"The Hub answered {status} for {repository}. {advice}") from error
    except Exception as error:
        # The HTTP client's package differs between releases of huggingface_hub, but not this class's name.
        offline = {"TransportError", "LocalEntryNotFoundError", "OfflineModeIsEnabled"}
        if offline.isdisjoint(kind.__name__ for kind in type(error).__mro__):
            raise
        raise UserError(f"Cannot reach {repository} at {constants.ENDPOINT}. Check the network") from error


def download(repository: str, kind: str = "model") -> Path:
    """A Hub repository's files, from the cache if the network is down."""
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repository) or Path(repository).parent.is_dir():
        shipped = f" The shipped models are {', '.join(SHIPPED)}." * (kind == "model")
        raise UserError(f"There is no folder {repository}, and it is no Hub id (account/name).{shipped}")
    with explained(repository):
        return Path(hub.snapshot_download(repository, repo_type=kind))
