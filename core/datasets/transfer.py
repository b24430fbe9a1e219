"""Reads the content at an http or https URL. This is the program's only network access."""

import re
import socket
from collections.abc import Callable
from http.client import HTTPException, IncompleteRead
from ssl import SSLCertVerificationError
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from assoclab.core.cancellation import run_cancellable
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

MAX_DOWNLOAD_BYTES = 200_000_000
TIMEOUT_SECONDS = 20

_CHUNK_BYTES = 1 << 18
_URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"


class UnreachableHostError(DataError):
    """The server cannot be found or does not answer, as when the computer is offline."""


def normalize_url(text: str) -> str:
    """Return `text` as an ASCII URL without a fragment. Raise DataError unless it is an http or https URL."""
    try:
        parts = urlsplit(text.strip())
        if parts.scheme not in ("http", "https"):
            raise DataError("The address must start with http:// or https://.")
        if "@" in parts.netloc:
            raise DataError("The address must not contain a user name or a password.")
        if not parts.hostname or parts.port == 0 or re.search(r"\s", parts.netloc):
            raise ValueError(text)
        return parts._replace(
            netloc=parts.netloc.encode("idna").decode(),
            path=quote(parts.path, _URL_PUNCTUATION),
            query=quote(parts.query, _URL_PUNCTUATION),
            fragment="",
        ).geturl()
    except ValueError:
        raise DataError("The address has no valid server name or port.") from None


def fetch_content(
    url: str,
    progress: Progress,
    on_received: Callable[[int, int | None], object],
    max_bytes: int = MAX_DOWNLOAD_BYTES,
    timeout: float = TIMEOUT_SECONDS,
) -> bytearray:
    """Return the content at `url`. Raise DataError if that fails, or if it has more than `max_bytes`.

    `on_received` gets the bytes received so far and the announced total, if there is one. `timeout` limits
    each wait for the server, in seconds. Cancelling `progress` ends such a wait at once.
    """
    url = normalize_url(url)
    host = urlsplit(url).hostname

    def read_response() -> bytearray:
        with _build_opener().open(url, timeout=timeout) as response:
            content, total = bytearray(), response.length
            while max(len(content), total or 0) <= max_bytes:
                progress.raise_if_cancelled()
                on_received(len(content), total)
                if not (chunk := response.read1(_CHUNK_BYTES)):
                    if total and len(content) < total:
                        raise IncompleteRead(b"")
                    return content
                content += chunk
        raise DataError(f"The file is larger than the limit of {format_size(max_bytes)}.")

    try:
        return run_cancellable(read_response, progress)
    except HTTPError as error:
        error.close()
        raise DataError(f"{host} answered with HTTP status {error.code} ({_get_reason(error)}).") from None
    except IncompleteRead, ConnectionResetError:
        raise DataError(f"{host} closed the connection before the end of the file.") from None
    except HTTPException, ValueError:
        raise DataError(f"{host} did not send a valid HTTP response.") from None
    except OSError as error:
        raise _convert_connection_error(error, host, timeout) from None


def format_size(byte_count: int) -> str:
    """Return `byte_count` as "12 bytes", "40 kB" or "3.7 MB"."""
    if byte_count < 1000:
        return format_count(byte_count, "byte")
    return f"{byte_count / 1e3:.0f} kB" if byte_count < 999_500 else f"{round(byte_count / 1e6, 1):g} MB"


def _build_opener() -> request.OpenerDirector:
    """Return an opener without urllib's ftp, file and data handlers, so that no redirect can use them."""
    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", "AssocLab")]
    for handler in (
        request.ProxyHandler(),
        request.HTTPHandler(),
        request.HTTPSHandler(),
        request.UnknownHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPDefaultErrorHandler(),
        request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    return opener


def _get_reason(error: HTTPError) -> str:
    return "a redirect that cannot be followed" if 300 <= error.code < 400 else error.reason


def _convert_connection_error(error: OSError, host: str | None, timeout: float) -> DataError:
    match cause := error.reason if isinstance(error, URLError) else error:
        case str():
            return DataError(f"{host} redirects to an address that is not http or https.")
        case SSLCertVerificationError():
            return UnreachableHostError(f"The certificate of {host} is not trusted: {cause.verify_message}.")
        case TimeoutError():
            return UnreachableHostError(f"{host} did not answer within {timeout:g} seconds.")
        case socket.gaierror():
            return UnreachableHostError(f"Cannot find {host}. This computer may be offline.")
        case _:
            reason = getattr(cause, "strerror", None) or cause
            return UnreachableHostError(f"Cannot connect to {host}: {reason}.")
