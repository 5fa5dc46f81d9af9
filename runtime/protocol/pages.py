"""Responses, pages and cursors."""

from __future__ import annotations

import hashlib
import json
from array import array

from formats.errors import InputError, brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtime.protocol.policies import CatalogOrder, Orderer

SCHEMA = "riido-hints-v1"
DIGEST_DIGITS = 64
MAX_OFFSET_DIGITS = 9


class Pager:
    """Answers for one catalog. Only the latest ranking is kept; an older cursor's is made again."""

    def __init__(self, orderer: Orderer) -> None:
        self._orderer = orderer
        self._request = orderer.request
        self._catalog_digest = b""
        self._queries: dict[str, str] = {}  # by their ranking's digest
        self._ranking = orderer.rank(self._request.query)
        self._digest = ""

    def everything(self) -> dict[str, object]:
        return self._response(0, len(self._ranking.order))

    def first_page(self, query: str, limit: int) -> dict[str, object]:
        self._turn_to(query)
        return self._page(0, limit)

    def page_at(self, cursor: str, limit: int) -> dict[str, object]:
        digest, _, digits = cursor.partition(".")
        if (
            not (len(digest) == DIGEST_DIGITS and digits.isascii() and digits.isdigit())
            or len(digits) > MAX_OFFSET_DIGITS
        ):
            raise InputError(
                f"the cursor {brief(cursor)} is malformed; expected an earlier page's next_cursor"
            )
        self._turn_to(self._queries.get(digest, self._ranking.query))
        if digest != self._digest:
            raise InputError(
                "the cursor belongs to another ranking; send the same request with the same flags"
            )
        if not 0 < int(digits) < len(self._ranking.order):
            raise InputError(f"the cursor points to place {digits}, outside the ranking")
        return self._page(int(digits), limit)

    def refusal(self, reason: str) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "snapshot_id": self._request.snapshot_id,
            "status": "error",
            "error": reason,
        }

    def _turn_to(self, query: str) -> None:
        if query != self._ranking.query:
            self._ranking, self._digest = self._orderer.rank(query), ""
        if not self._digest:
            self._digest = self._digest_of(self._ranking)
            self._queries[self._digest] = query

    def _page(self, offset: int, limit: int) -> dict[str, object]:
        total = len(self._ranking.order)
        end = min(offset + limit, total)
        page = {
            "total_candidates": total,
            "offset": offset,
            "returned": end - offset,
            "ranking_sha256": self._digest,
        }
        if end < total:
            page["next_cursor"] = f"{self._digest}.{end}"
        return self._response(offset, end) | {"page": page}

    def _response(self, start: int, end: int) -> dict[str, object]:
        ranking, model = self._ranking, self._orderer.model
        candidates = []
        for rank, index in enumerate(ranking.order[start:end], start + 1):
            candidate = {
                "candidate_id": self._request.ids[index],
                "inspection_rank": rank,
                "bm25_score": ranking.bm25_scores[index],
            }
            if ranking.model_scores:
                candidate["score"] = ranking.model_scores[index]
            candidates.append(candidate)
        return {
            "schema": SCHEMA,
            "snapshot_id": self._request.snapshot_id,
            "status": "unverified",
            "policy": ranking.policy,
            **({"model_sha256": model.digest} if model else {}),
            "candidates": candidates,
        }

    def _digest_of(self, ranking: CatalogOrder) -> str:
        """Covers the decoded request, the model, the policy and the order; not the layout or the limit."""
        request, model = self._request, self._orderer.model
        if not self._catalog_digest:
            catalog = hashlib.sha256(json.dumps([request.snapshot_id, request.ids]).encode())
            catalog.update(array("Q", map(len, request.texts)))
            for text in request.texts:
                catalog.update(text.encode("utf-8", "surrogatepass"))
            self._catalog_digest = catalog.digest()
        hinted = request.hinted if ranking.query == request.query else None
        setting = json.dumps([ranking.query, hinted, model and model.digest, ranking.policy]).encode()
        return hashlib.sha256(self._catalog_digest + setting + array("i", ranking.order)).hexdigest()
