"""The Hub's failures as one line each."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants, errors

from ..errors import UserError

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
        raise UserError(
            f"The Hub has no {repository}. Check the name; if it is private, run 'hf auth login'"
        ) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = (
            "Check that your token may do this ('hf auth login')"
            if status in (401, 403)
            else "Check the name, or try again later"
        )
        raise UserError(f"The Hub answered {status} for {repository}. {advice}") from error
    except Exception as error:
        # The HTTP client's package differs between releases of huggingface_hub, but not this class's name.
        offline = {"TransportError", "LocalEntryNotFoundError", "OfflineModeIsEnabled"}
        if offline.isdisjoint(kind.__name__ for kind in type(error).__mro__):
            raise
        raise UserError(
            f"Cannot get {repository} from or to {constants.ENDPOINT}. Check the network, or use a local folder"
        ) from error
