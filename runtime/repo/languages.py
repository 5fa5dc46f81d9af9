"""One record for each language, with all that the walker, the splitter and the miner know of it.

To add a language, add its record to `LANGUAGES`, and its grammar's wheel to the `repo` extra.
"""

from typing import NamedTuple


class Grammar:
    """A tree-sitter grammar, as `module` or `module:function`, and the roles of its node types.

    Each role lists its types with spaces between. `type:field` says which field holds the name, where
    that is not a usual one. A node without a role is not looked into, which passes over bodies and data.

    :param function, prototype, type, module, extension: nodes that declare a name of that kind.
    :param binding: gives a name to the function or type in it, as `f = () => 1` does.
    :param wrapper: belongs to the one declaration in it, as `export` or a decorator does.
    :param attribute: belongs to the declaration after it.
    :param scope: may hold declarations.
    :param block: a scope whose declarations no wrapper around it can claim.
    :param docstring: opens a body as its doc comment, where comments above it are none.
    """

    def __init__(self, source: str, *, docstring: str = "", **roles: str) -> None:
        self.module, _, entry_point = source.partition(":")
        self.entry_point = entry_point or "language"
        self.docstring = docstring
        nodes = [(role, *node.split(":")) for role, listed in roles.items() for node in listed.split()]
        self.roles = {"ERROR": "scope"} | {node: role for role, node, *_ in nodes}
        self.name_fields = {node: tuple(fields) for _, node, *fields in nodes if fields}


class Language(NamedTuple):
    """:ivar content: source, docs or data."""

    name: str
    suffixes: str
    grammar: Grammar | None = None
    content: str = "source"


_SCRIPT = {
    "function": """function_declaration generator_function_declaration method_definition function_expression
        generator_function arrow_function""",
    "prototype": "function_signature",
    "type": "class class_declaration abstract_class_declaration",
    "module": "internal_module module",
    "binding": "variable_declarator assignment_expression pair field_definition public_field_definition",
    "wrapper": """export_statement lexical_declaration variable_declaration expression_statement
        ambient_declaration""",
    "attribute": "decorator",
    "scope": "class_body if_statement call_expression arguments parenthesized_expression unary_expression",
    "block": "object statement_block",
}
_C_SCOPES = "preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification declaration_list"

LANGUAGES = (
    Language(
        "python",
        ".py .pyi .pyw",
        Grammar(
            "tree_sitter_python",
            function="function_definition",
            type="class_definition",
            wrapper="decorated_definition",
            scope="block if_statement elif_clause else_clause try_statement except_clause with_statement",
            docstring="string",
        ),
    ),
    Language("go", ".go", Grammar("tree_sitter_go", function="function_declaration method_declaration")),
    Language("javascript", ".js .jsx .mjs .cjs", Grammar("tree_sitter_javascript", **_SCRIPT)),
    Language("typescript", ".ts .mts .cts", Grammar("tree_sitter_typescript:language_typescript", **_SCRIPT)),
    Language("typescript", ".tsx", Grammar("tree_sitter_typescript:language_tsx", **_SCRIPT)),
    Language(
        "rust",
        ".rs",
        Grammar(
            "tree_sitter_rust",
            function="function_item macro_definition",
            prototype="function_signature_item",
            type="trait_item",
            module="mod_item",
            extension="impl_item:type",
            attribute="attribute_item",
            scope="foreign_mod_item declaration_list",
        ),
    ),
    Language(
        "java",
        ".java",
        Grammar(
            "tree_sitter_java",
            function="method_declaration constructor_declaration compact_constructor_declaration",
            type="class_declaration interface_declaration enum_declaration record_declaration",
            scope="class_body interface_body enum_body enum_body_declarations",
        ),
    ),
    Language(
        "c",
        ".c",
        Grammar(
            "tree_sitter_c",
            function="function_definition",
            prototype="function_declarator",
            wrapper="declaration pointer_declarator",
            scope=_C_SCOPES,
        ),
    ),
    Language(
        "cpp",
        ".h .cc .cpp .cxx .hh .hpp .hxx",  # A .h file may be C, which this grammar reads too.
        Grammar(
            "tree_sitter_cpp",
            function="function_definition",
            prototype="function_declarator",
            type="class_specifier struct_specifier",
            module="namespace_definition",
            wrapper="""declaration field_declaration pointer_declarator reference_declarator
                template_declaration""",
            scope=f"{_C_SCOPES} field_declaration_list",
        ),
    ),
    Language(
        "other",
        """.cs .kt .kts .swift .scala .rb .php .ex .exs .hs .lua .sh .bash .zig .vue .svelte .dart .pl .pm
        .r .jl .ml .erl .clj .groovy .m .mm .fs .ps1 .sql .tf .proto .html .css .scss""",
    ),
    Language("markdown", ".md .markdown .mdx .rst .adoc", content="docs"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str) -> Language | None:
    """The language that a file's suffix names."""
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())
