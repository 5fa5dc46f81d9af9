"""An agent that reads pages from a `riido-hints` session until it finds what it needs.

python agent_pages.py request.json tomllib
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE_SIZE = 3
COMMAND = [sys.executable, "-m", "runtime.cli.hints", "--model", "code"]  # `riido-hints`, on PATH or not


def pages(request: dict[str, Any]) -> Iterator[list[str]]:
    """Ids, best first. One process ranks once, and then serves each page as it is asked for."""
    command = [*COMMAND, "--session", "--limit", str(PAGE_SIZE)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
        assert session.stdin and session.stdout
        message = request
        while True:
            print(json.dumps(message), file=session.stdin, flush=True)
            answer = json.loads(session.stdout.readline() or sys.exit(1))  # it has said why on stderr
            yield [candidate["candidate_id"] for candidate in answer["candidates"]]
            if not (cursor := answer["page"].get("next_cursor")):
                return
            message = {"cursor": cursor, "limit": PAGE_SIZE}


def main(request_file: str, wanted: str) -> None:
    request = json.loads(Path(request_file).read_bytes())
    texts = {document["id"]: document["text"] for document in request["documents"]}
    for number, page in enumerate(pages(request), 1):
        print(f"page {number}: {', '.join(page)}")
        # An order is only a hint. A real agent would have its language model read the page here.
        if found := [key for key in page if wanted in texts[key]]:
            print(f"found {found[0]}")
            return
    print("not in the catalog")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
