"""The flags of `riido-hints`, in the syntax of Go's flag package, which its callers use."""

from formats.errors import InputError, brief

USAGE = """\
usage: riido-hints [FLAGS] < REQUEST.json

Orders a catalog for a query: one JSON request in, one JSON response out.

order (default: BM25):
  --model MODEL        a bundled name (code), a .riido file, or an .hbin file with --sha256
  --lexicon LEXICON    for other languages: a .riido file, or none (default: the bundled one)
  --interleave         let a .riido model's order take turns with BM25's
  --identifier-hints   let BM25 take turns with BM25 over split identifiers
  --gate FILE          call that model or the identifier hints only where this gate expects a gain

trust in a model file:
  --public-key KEY     trust this minisign key
  --sha256 DIGEST      require the model to have this digest
  --gate-sha256 DIGEST require the gate to have this digest
  --unverified         load a .riido model that nobody vouches for

pages:
  --limit N            page size; 0 gives the whole order
  --cursor CURSOR      an earlier page's next_cursor
  --session            after the request's line, answer {"cursor": ...} and {"query": ...} lines

  -h, --help           show this help
  --version            show the version

example:
  echo '{"snapshot_id": "v1", "query": "load settings", "documents":
         [{"id": "a", "text": "def send_mail(to)"}, {"id": "b", "text": "def read_config(path)"}]}' |
    riido-hints --model code --limit 20
"""
BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "TRUE", "True"), True) | dict.fromkeys(
    ("0", "f", "F", "false", "FALSE", "False"), False
)


class UsageError(InputError):
    """The command line cannot be parsed."""


class Flags:
    """Each attribute is a flag, and its default gives the flag's type."""

    def __init__(self, arguments: list[str]) -> None:
        self.model = self.sha256 = self.public_key = self.cursor = self.gate = self.gate_sha256 = ""
        self.lexicon = ""
        self.identifier_hints = self.interleave = self.unverified = self.session = False
        self.help = self.version = False
        self.limit = 0
        remaining = arguments[::-1]
        while remaining and remaining != ["--"] and not self.help:
            self._read(remaining)

    def check(self) -> None:
        """Refuse flags that parse but do not go together."""
        conflicts = (
            (self.limit < 0, f"--limit is {self.limit}; expected 0 or more"),
            (self.model and self.identifier_hints, "--model and --identifier-hints cannot be combined"),
            (self.sha256 and not self.model, "--sha256 needs --model"),
            (self.interleave and not self.model, "--interleave needs --model"),
            (self.lexicon and not self.model, "--lexicon needs --model"),
            (self.gate_sha256 and not self.gate, "--gate-sha256 needs --gate"),
            (
                self.gate and not (self.model or self.identifier_hints),
                "--gate needs the helper that it was trained for: --identifier-hints or --model",
            ),
            (self.cursor and not self.limit, "--cursor needs a positive --limit"),
            (self.session and not self.limit, "--session needs a positive --limit"),
            (
                self.session and self.cursor,
                "--session takes its cursors on standard input, not from --cursor",
            ),
        )
        for found, problem in conflicts:
            if found:
                raise InputError(problem)

    def _read(self, remaining: list[str]) -> None:
        argument = remaining.pop()
        if not argument.startswith("-"):
            raise UsageError(f"unexpected argument {brief(argument)}; the request goes on standard input")
        name, has_value, value = argument[1:].removeprefix("-").partition("=")
        attribute = "help" if name == "h" else name.replace("-", "_")
        if "_" in name or attribute not in vars(self):
            raise UsageError(f"unknown flag {brief(argument)}")
        kind = type(getattr(self, attribute))
        if not has_value and kind is not bool and not remaining:
            raise UsageError(f"--{name} needs a value")
        if not has_value:
            value = "true" if kind is bool else remaining.pop()
        try:
            setattr(
                self,
                attribute,
                BOOLEANS[value] if kind is bool else _integer(value) if kind is int else value,
            )
        except (KeyError, ValueError):
            expected = "true or false" if kind is bool else "a whole number"
            raise UsageError(f"--{name} is {brief(value)}; expected {expected}") from None


def _integer(text: str) -> int:
    if not text.isascii() or text != text.strip():
        raise ValueError
    digits = text.lstrip("+-")
    return int(text, 8 if digits.startswith("0") and digits.isdigit() else 0)  # as in Go, 010 is eight
