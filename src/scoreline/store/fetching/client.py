"""HTTP with time-outs, bounded retries and rate limits. Keys stay out of messages and logs."""

import json
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import monotonic, sleep, time

import httpx
from socksio import SOCKSError

from scoreline.errors import FetchError
from scoreline.sources.limits import MAX_FILE_BYTES
from scoreline.store.fetching.services import KEYS, Download

TIMEOUT = 20.0  # seconds of silence
DEADLINE = 600.0  # seconds for one reply
ATTEMPTS = 4
LONGEST_WAIT = 120.0
_MOST_REDIRECTS = 5
_TEMPORARY = {408, 429, 500, 502, 503, 504}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

log = logging.getLogger(__name__)


class UnavailableError(FetchError):
    """A failure that every other request to the service would meet too."""


class AbsentError(FetchError):
    """The service has no such file."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def validators(self) -> dict[str, str]:
        """The headers that make the next request conditional."""
        given = {ask: self.headers.get(name, "") for name, ask in _CONDITIONS.items()}
        return {name: value for name, value in given.items() if value and value.isascii()}


class Client:
    def __init__(self) -> None:
        try:
            self._http = httpx.Client(timeout=TIMEOUT, headers={"User-Agent": "scoreline"})
        except (ValueError, httpx.InvalidURL):
            raise FetchError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. Write it as "
                "http://HOST:PORT or socks5://HOST:PORT, or unset it."
            ) from None
        self._ready: dict[str | None, float] = {}

    def close(self) -> None:
        self._http.close()

    def get(self, download: Download, conditions: Mapping[str, str]) -> Reply:
        """A reply with status 200, or 304 where the conditions hold."""
        wait = self._ready.pop(download.service, 0) - monotonic()
        for attempt in range(ATTEMPTS):
            if wait > 5:
                log.info("Waiting %.0f s, as %s asks.", wait, download.service or download.name)
            if wait > 0:
                sleep(wait)
            reply, wait = self._attempt(download, conditions), 2.0**attempt
            if isinstance(reply, str):
                cause = reply
                continue
            if reply.status == 200 or (reply.status == 304 and conditions):
                self._pace(download, reply)
                return reply
            cause = _cause(download, reply)
            if reply.status not in _TEMPORARY or _is_spent(download, reply):
                raise _refusal(download, reply, cause)
            wait = max(wait, _asked_wait(reply))
            if wait > LONGEST_WAIT:
                raise UnavailableError(
                    f"{download.name}: {cause}. Try in {wait / 60:,.0f} minutes."
                )
        raise UnavailableError(
            f"{download.name}: {cause}, after {ATTEMPTS} tries. Try again later."
        )

    def _pace(self, download: Download, reply: Reply) -> None:
        """football-data.org says when its minute's requests are spent."""
        names = ("X-Requests-Available-Minute", "X-RequestsAvailable")
        if "0" in map(reply.headers.get, names):
            wait = _seconds(reply.headers.get("X-RequestCounter-Reset"))
            self._ready[download.service] = monotonic() + min(wait, LONGEST_WAIT)

    def _attempt(self, download: Download, conditions: Mapping[str, str]) -> Reply | str:
        """A reply, or why none came. The library's errors hold the key, so none is passed on."""
        try:
            with _censored_logs(download):
                return self._follow(download, conditions)
        except httpx.TimeoutException:
            return "no answer in time"
        except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, UnicodeError) as error:
            return f"the connection failed ({download.hide(str(error)) or type(error).__name__})"

    def _follow(self, download: Download, conditions: Mapping[str, str]) -> Reply:
        headers = {**download.headers, **conditions}
        request = self._http.build_request("GET", download.url, headers=headers)
        deadline = monotonic() + DEADLINE
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._http.send(request, stream=True)
            try:
                if response.next_request is None:
                    body = _read(download, response, deadline)
                    return Reply(response.status_code, response.headers, body)
            finally:
                response.close()
            old, new = request.url, response.next_request.url
            away = (old.scheme, old.netloc) != (new.scheme, new.netloc)
            if download.keyed or (away and download.hide(str(new)) != str(new)):
                raise UnavailableError(f"{download.name} redirects, and your key is not sent on.")
            if new.scheme not in ("https", old.scheme):
                raise FetchError(f"{download.name} redirects to an insecure address.")
            request = response.next_request
        raise FetchError(f"{download.name} redirects more than {_MOST_REDIRECTS} times.")


def _read(download: Download, response: httpx.Response, deadline: float) -> bytes:
    large = FetchError(f"{download.name} is over the limit of {MAX_FILE_BYTES >> 20} MiB.")
    if _seconds(response.headers.get("Content-Length")) > MAX_FILE_BYTES:
        raise large
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_FILE_BYTES:
            raise large
        if monotonic() > deadline:
            raise UnavailableError(f"{download.name} took over {DEADLINE:g} s. Try again later.")
    return bytes(body)


def _cause(download: Download, reply: Reply) -> str:
    cause = f"HTTP {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        cause += f" ({download.hide(str(json.loads(reply.body)['message'])):.200})"
    return cause


def _refusal(download: Download, reply: Reply, cause: str) -> FetchError:
    if reply.status == 404:
        return AbsentError(f"{download.name}: {cause}.")
    if _is_spent(download, reply):
        return UnavailableError(
            f"{download.name}: your key's credits for this month are spent. Wait until they are "
            "renewed, or change your plan at The Odds API."
        )
    # football-data.org answers a wrong key with 400, and what the plan lacks with 403.
    if download.keyed and reply.status in (400, 401):
        return UnavailableError(f"{download.name}: {cause}. Check {KEYS[str(download.service)]}.")
    return FetchError(f"{download.name}: {cause}.")


def _is_spent(download: Download, reply: Reply) -> bool:
    """The Odds API answers a spent quota with 401, as it does a wrong key."""
    said = reply.body[:2000].lower()
    spent = b"out_of_usage_credits" in said or b"usage quota" in said
    return download.service == "the-odds-api" and spent


def _asked_wait(reply: Reply) -> float:
    asked = reply.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        return float(parsedate_to_datetime(asked).timestamp() - time())
    reset = reply.headers.get("X-RequestCounter-Reset") if reply.status == 429 else None
    return _seconds(asked or reset)


def _seconds(text: str | None) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text or 0)):
            return number
    return 0.0


@contextmanager
def _censored_logs(download: Download) -> Iterator[None]:
    """httpx logs each address, and httpcore each reply's headers."""

    def censor(record: logging.LogRecord) -> bool:
        record.msg, record.args = download.hide(record.getMessage()), None
        return True

    loggers = [logging.getLogger(name) for name in ("httpx", "httpcore.http11")]
    for logger in loggers:
        logger.addFilter(censor)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(censor)
