import pytest

from runtime.search.names import declared_name

NAMES = [
    ("def read_config(path):", "read_config"),
    ('@app.route("/a(b)")\nasync def serve(request):', "serve"),
    ("# def old():\nclass Reader(Base):", "Reader"),
    ("import os\n\ndef größe(x):", "größe"),
    ("func StartNode(c *Config) Node {", "StartNode"),
    ("func (n *node) resume() {", "resume"),
    ("func (s *Set[T]) Add(value T) {", "Add"),
    ("func Map[T any](items []T) {", "Map"),
    ("type Server struct {", "Server"),
    ("export default async function* walkTree(root) {", "walkTree"),
    ("export const toPrice = async (cents) => cents / 100", "toPrice"),
    ("const double = x => 2 * x", "double"),
    ("const load: Loader = (path) => read(path)", "load"),
    ("Cart.prototype.total = function () {", "total"),
    ("  static async fromJSON(text: string): Promise<Cart> {", "fromJSON"),
    ("/// Calls fn other().\n#[inline]\npub(crate) fn parse_row<'a>(line: &'a str) {", "parse_row"),
    (
        "/** Sends (it). */\n@Override\npublic <T> List<T> sendAll(Map<K, V> to) throws IOException {",
        "sendAll",
    ),
    ("static struct node *\nfind_node(int (*match)(void *), char *key)\n{", "find_node"),
    ("#include <a.h>\nint Queue::size() const noexcept {", "size"),
    ("export default function(req, res) {}", ""),
    ("export default async function (req) {}", ""),
    ("functional(x) {", "functional"),
    ("if (ready) { start(); }", ""),
    ("print(sorted(items))", ""),
    ("for x in range(3):\n    d = {}", ""),
    ("", ""),
]


@pytest.mark.parametrize(("code", "name"), NAMES)
def test_declared_name(code, name):
    assert declared_name(code) == name


def test_a_long_comment_does_not_hide_the_name():
    assert declared_name("// word\n" * 5000 + "func Late() {}") == "Late"
