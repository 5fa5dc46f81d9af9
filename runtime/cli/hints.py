"""`riido-hints`: the JSON filter for programs. Start-up is its latency, so it imports only what it uses."""

from __future__ import annotations

import gc
import json
import os
import sys

from formats.errors import InputError
from formats.files import read_at_most
from runtime import __version__
from runtime.cli.exits import BAD_USAGE, printable, run_guarded
from runtime.cli.hints_flags import USAGE, Flags, UsageError
from runtime.protocol.request import MAX_LINE_BYTES, MAX_REQUEST_BYTES, EmptyLineError, FollowUp, Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtime.encoder.model import Encoder
    from runtime.gate.model import Gate
    from runtime.hints.ranker import Ranker
    from runtime.lexicon.model import Lexicon
    from runtime.loading import ModelFile
    from runtime.model import Model
    from runtime.protocol.pages import Pager
    from runtime.protocol.policies import HbinModel


def main(arguments: list[str] | None = None) -> int:
    try:
        flags = Flags(sys.argv[1:] if arguments is None else arguments)
    except UsageError as error:
        print(f"riido-hints: {printable(str(error))}\n\n{USAGE}", end="", file=sys.stderr)
        return BAD_USAGE
    return run_guarded("riido-hints", lambda: _run(flags))


def script() -> None:
    """`main` as a whole process, without the costs that only a longer life would repay."""
    gc.disable()  # nothing here makes cycles, and a catalog is many objects to look through
    bytes(24 << 20)  # once glibc has freed a block this large, it reuses smaller ones instead of mapping more
    status = main()
    sys.stderr.flush()
    os._exit(status)  # every answer was flushed as it was sent


def _run(flags: Flags) -> int:
    if flags.help or flags.version:
        print(USAGE if flags.help else f"riido-hints {__version__}\n", end="")
        return 0
    from runtime.protocol.pages import Pager
    from runtime.protocol.policies import Orderer

    flags.check()
    model = _load_model(flags) if flags.model else None
    gate = _load_gate(flags, model) if flags.gate else None
    lexicon = _load_lexicon(flags, model) if model else None
    request = Request(_next_line(MAX_REQUEST_BYTES) if flags.session else _all_input())
    pager = Pager(
        Orderer(
            request,
            model,
            gate,
            identifier_hints=flags.identifier_hints,
            interleaved=flags.interleave,
            lexicon=lexicon,
        )
    )
    if flags.cursor:
        _send(pager.page_at(flags.cursor, flags.limit))
    else:
        _send(pager.first_page(request.query, flags.limit) if flags.limit else pager.everything())
    if flags.session:
        _serve(pager, flags.limit)
    return 0


def _serve(pager: Pager, default_limit: int) -> None:
    while line := _next_line(MAX_LINE_BYTES):
        try:
            asked = FollowUp(line)
            limit = asked.limit or default_limit
            _send(pager.first_page(asked.query, limit) if asked.query else pager.page_at(asked.cursor, limit))
        except EmptyLineError:
            raise
        except InputError as error:
            _send(pager.refusal(str(error)))
        while len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):  # the rest of an oversized line
            line = sys.stdin.buffer.readline(MAX_LINE_BYTES + 1)


def _load_model(flags: Flags) -> Ranker | Encoder | HbinModel:
    from formats import hbin
    from runtime.loading import ModelFile, resolve
    from runtime.protocol.policies import HbinModel

    file = ModelFile(flags.model)
    if not (file.content.startswith(hbin.MAGIC) or flags.model.endswith(".hbin")):
        return resolve(_trusted(file, flags.sha256, flags), ["ranker", "encoder"])
    if flags.sha256 != file.digest:
        raise InputError(
            f"{flags.model} has SHA-256 {file.digest}; an .hbin model needs --sha256 to match exactly"
        )
    return HbinModel(hbin.read_weights(file.content), file.digest)


def _load_lexicon(flags: Flags, model: object) -> Lexicon | None:
    from runtime.loading import DEFAULT_LEXICON, ModelFile, lexicon_for
    from runtime.model import Model

    if flags.lexicon.lower() == "none" or not isinstance(model, Model):
        return None
    return lexicon_for(
        model, _trusted(ModelFile(flags.lexicon), "", flags) if flags.lexicon else DEFAULT_LEXICON
    )


def _load_gate(flags: Flags, model: object) -> Gate:
    from runtime.loading import ModelFile, resolve

    gate = resolve(_trusted(ModelFile(flags.gate), flags.gate_sha256, flags), ["gate"], "gate")
    gate.require_helper(model, "change the flags", flags.interleave)
    return gate


def _trusted(file: ModelFile, pin: str, flags: Flags) -> Model:
    # Of several files, one may be pinned and the other signed.
    key = "" if pin and flags.model and (flags.gate or flags.lexicon) else flags.public_key
    return file.load(public_key=key or None, sha256=pin or None, unverified=flags.unverified)


def _all_input() -> bytes:
    return read_at_most(sys.stdin.buffer, MAX_REQUEST_BYTES + 1)


def _next_line(limit: int) -> bytes:
    """The next line that is not blank, or nothing at the end of the input."""
    while (line := sys.stdin.buffer.readline(limit + 1)).isspace():
        pass
    return line


def _send(response: dict[str, object]) -> None:
    print(json.dumps(response), flush=True)


if __name__ == "__main__":
    script()
