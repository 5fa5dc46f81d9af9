"""The terms in which a language's record describes its tree-sitter grammar."""


class Grammar:
    """A grammar, as `module` or `module:function`, and the roles of its node types.

    Each role lists its types with spaces between. `type:step/step` gives the way to the name, by fields
    or types of children, where no usual field holds it. A node without a role is not looked into, which
    passes over expressions and data.

    :param function, prototype, type, module, extension: declare a name of that kind.
    :param variable, constant: declare a value, or name the function or type in them, as `f = () => 1` does.
    :param alias: does the same for a type, as `typedef` does.
    :param binding: names a function, type or block in it, but declares no value.
    :param enumeration: a scope whose own names are constants.
    :param wrapper: belongs to the one declaration in it, as `export` does.
    :param attribute, doc: belong to the declaration after them.
    :param scope: may hold declarations.
    :param group: a scope, unless it is a function's body.
    :param block: a scope whose declarations no wrapper around it can claim.
    :param clause: a function that joins the one before it, unless it has another name.
    :param ignored: has no role, although its node type has.
    :param comment: the node types of comments.
    :param call: holds a function that is passed or called at once, and so may only wrap a module.
    :param needs_body: only mentions a name, unless it has a body.
    :param by_keyword: nodes whose role goes by their first word, which roles list as `=word`.
    :param docstring: opens a body as its doc comment, where comments above it are none.
    :param not_doc: matches the start of a comment that does not describe what follows it.
    :param mask: matches what the grammar would stumble over, which it sees as blanks; or a group in it does.
    :param one_line_body: matches lines whose closing braces the grammar only knows on a line of their own.
    :param prologue: must precede a piece of a file for it to be read as code.
    :param terminator: matches what ends a statement in some dialect, which the grammar sees as a semicolon.
    :param fallback: matches a whole declaration, for dialects that the grammar does not know. Its groups are
        one that is called after its kind, and then `name`.
    :param name_quotes: characters that may stand around any part of a name, and do not belong to it.
    """

    def __init__(
        self,
        source: str,
        *,
        comment: str = "comment",
        call: str = "",
        needs_body: str = "",
        by_keyword: str = "",
        docstring: str = "",
        not_doc: str = "#!",
        mask: str = "",
        one_line_body: str = "",
        prologue: str = "",
        terminator: str = "",
        fallback: str = "",
        name_quotes: str = "",
        **roles: str,
    ) -> None:
        self.module, _, entry_point = source.partition(":")
        self.entry_point = entry_point or "language"
        self.comments = frozenset(comment.split())
        self.calls = frozenset(call.split())
        self.needs_body = frozenset(needs_body.split())
        self.by_keyword = frozenset(by_keyword.split())
        self.docstring = docstring
        self.not_doc = not_doc.encode()
        self.mask = mask.encode()
        self.one_line_body = one_line_body.encode()
        self.prologue = prologue.encode()
        self.name_quotes = name_quotes.encode()
        self.terminator = terminator.encode()
        self.fallback = fallback.encode()
        nodes = [(role, *node.partition(":")) for role, listed in roles.items() for node in listed.split()]
        self.roles = {"ERROR": "scope"} | {node: role for role, node, _, _ in nodes}
        self.name_paths = {node: path.split("/") for _, node, _, path in nodes if path}
