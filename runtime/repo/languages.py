"""What the splitter needs to know of each language's tree-sitter grammar."""

import os


class Language:
    """A grammar, and the roles of its node types, each given as space-separated names."""

    def __init__(
        self, name: str, grammar: str, *, functions: str, wrappers: str = "", scopes: str = ""
    ) -> None:
        self.name = name
        self.module, _, self.entry_point = grammar.partition(":")
        self.functions = frozenset(functions.split())
        # A wrapper belongs to the function in it, as `export` or a decorator does.
        self.wrappers = frozenset(wrappers.split())
        # Only scopes are searched for functions, which passes over bodies and tables of data.
        self.scopes = frozenset(scopes.split()) | self.wrappers | {"ERROR"}


_SCRIPT_NODES = {
    "functions": """function_declaration generator_function_declaration method_definition
        function_expression generator_function arrow_function function_signature""",
    "wrappers": """export_statement lexical_declaration variable_declaration variable_declarator
        expression_statement assignment_expression pair field_definition public_field_definition
        ambient_declaration""",
    "scopes": """class class_declaration abstract_class_declaration class_body object
        statement_block internal_module module if_statement call_expression arguments
        parenthesized_expression unary_expression""",
}
_C_SCOPES = """preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification
    declaration_list"""

PYTHON = Language(
    "python",
    "tree_sitter_python:language",
    functions="function_definition",
    wrappers="decorated_definition",
    scopes="""class_definition block if_statement elif_clause else_clause try_statement
        except_clause with_statement""",
)
GO = Language("go", "tree_sitter_go:language", functions="function_declaration method_declaration")
JAVASCRIPT = Language("javascript", "tree_sitter_javascript:language", **_SCRIPT_NODES)
TYPESCRIPT = Language("typescript", "tree_sitter_typescript:language_typescript", **_SCRIPT_NODES)
TSX = Language("typescript", "tree_sitter_typescript:language_tsx", **_SCRIPT_NODES)
RUST = Language(
    "rust",
    "tree_sitter_rust:language",
    functions="function_item function_signature_item macro_definition",
    scopes="mod_item impl_item trait_item foreign_mod_item declaration_list",
)
JAVA = Language(
    "java",
    "tree_sitter_java:language",
    functions="method_declaration constructor_declaration compact_constructor_declaration",
    scopes="""class_declaration class_body interface_declaration interface_body enum_declaration
        enum_body enum_body_declarations record_declaration""",
)
C = Language(
    "c",
    "tree_sitter_c:language",
    functions="function_definition function_declarator",
    wrappers="declaration pointer_declarator",
    scopes=_C_SCOPES,
)
CPP = Language(
    "cpp",
    "tree_sitter_cpp:language",
    functions="function_definition function_declarator",
    wrappers="""declaration field_declaration pointer_declarator reference_declarator
        template_declaration""",
    scopes=f"{_C_SCOPES} namespace_definition class_specifier struct_specifier field_declaration_list",
)

_BY_SUFFIX = {
    suffix: language
    for language, suffixes in [
        (PYTHON, ".py .pyi .pyw"),
        (GO, ".go"),
        (JAVASCRIPT, ".js .jsx .mjs .cjs"),
        (TYPESCRIPT, ".ts .mts .cts"),
        (TSX, ".tsx"),
        (RUST, ".rs"),
        (JAVA, ".java"),
        (C, ".c"),
        # A .h file may be either language, and the C++ grammar reads both.
        (CPP, ".h .cc .cpp .cxx .hh .hpp .hxx"),
    ]
    for suffix in suffixes.split()
}


def language_of(path: str) -> Language | None:
    """The language that a file's suffix names, if the splitter knows it."""
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())
