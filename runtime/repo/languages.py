"""One record for each language, with all that the walker, the splitter and the miner know of it.

To split another language, give its record a grammar, and add that grammar's wheel to the `repo` extra.
"""

import re
import sys
from typing import Any, NamedTuple

from runtime.repo.grammar import Grammar


class Language(NamedTuple):
    """Lists are words with spaces between. Without a grammar, sections or a reader, it gets windows.

    :ivar suffixes: the endings of its files, or their whole names.
    :ivar aliases: other names by which people, or a script's first line, call it.
    :ivar headers: the endings of files that only declare what others define.
    :ivar content: source, docs or data.
    :ivar sections: what else divides a file: headings or cells.
    :ivar reader: `module:function` of this package, which finds declarations where roles cannot.
    :ivar max_bytes: a larger file is likely a dump of data, and is not worth parsing.
    :ivar is_config: whether its files usually hold settings, or describe a deployment.
    """

    name: str
    suffixes: str
    grammar: Grammar | None = None
    aliases: str = ""
    headers: str = ""
    content: str = "source"
    sections: str = ""
    reader: str = ""
    max_bytes: int = sys.maxsize
    is_config: bool = False


_PYTHON = {
    "function": "function_definition",
    "type": "class_definition type_alias_statement",
    "variable": "assignment",
    "wrapper": "decorated_definition expression_statement",
    "scope": "block if_statement elif_clause else_clause try_statement except_clause with_statement",
    "docstring": "string",
}
_SCRIPT = {
    "function": """function_declaration generator_function_declaration method_definition function_expression
        generator_function arrow_function""",
    "prototype": "function_signature method_signature abstract_method_signature",
    "type": """class class_declaration abstract_class_declaration interface_declaration enum_declaration
        type_alias_declaration""",
    "module": "internal_module module",
    "variable": "variable_declarator field_definition public_field_definition property_signature",
    "constant": "enum_assignment",
    "binding": "assignment_expression pair",
    "enumeration": "enum_body",
    "wrapper": """export_statement lexical_declaration variable_declaration expression_statement
        ambient_declaration return_statement""",
    "attribute": "decorator",
    "scope": """class_body interface_body object_type if_statement else_clause try_statement call_expression
        new_expression member_expression arguments parenthesized_expression unary_expression
        binary_expression sequence_expression as_expression satisfies_expression""",
    "block": "object statement_block",
    "call": "arguments parenthesized_expression call_expression",
}
_TYPESCRIPT = "tree_sitter_typescript:language_typescript"
_OUTSIDE_SCRIPTS = (
    r"""(?s)(?:\A|</script\s*>)(?><!--.*?(?:-->|\Z)|[^<]+|<)*?(?:<script\b(?:"[^"]*"|[^>"])*+>|\Z)"""
)
_COMPONENT = Grammar(_TYPESCRIPT, mask=_OUTSIDE_SCRIPTS, **_SCRIPT)
_C = {
    "function": "function_definition preproc_function_def",
    "prototype": "function_declarator",
    "type": "class_specifier struct_specifier union_specifier enum_specifier alias_declaration",
    "needs_body": "class_specifier struct_specifier union_specifier enum_specifier",
    "module": "namespace_definition namespace_alias_definition",
    "variable": "declaration field_declaration",
    "alias": "type_definition",
    "constant": "preproc_def enumerator concept_definition",
    "wrapper": "template_declaration friend_declaration",
    "group": "compound_statement",  # what is left of `export { ... }`
    "scope": """preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef linkage_specification
        declaration_list field_declaration_list enumerator_list pointer_declarator reference_declarator""",
    # Macros: in `class API Foo`, after parameters or a namespace's name, alone on a line, and before a type.
    # Last, the lines and `export` of C++ modules.
    "mask": r"""(?mx) (?:\bclass|\bstruct) [ ]+ ( (?:[A-Z][A-Z\d_]+|\w+_api|\w+_export) (?:\([^()\n]*\))? )
            (?= [ ]+ (?!final\b) \w+ \s* (?:final\s*)? [:{] )
        | \) ( (?: \s+ (?: __[A-Za-z]\w\w+ | [A-Z_]+_(?:NOEXCEPT|NOTHROW|ATTR|DEPRECATED|PRINTF)\w* )
            (?: [ ]? \( (?:[^()]|\([^()]*\))*+ \) )? )++ ) (?= \s* (?:[;{=]|override|final) )
        | (?:const | namespace[ ]\w+) [ ] ( [A-Z_]+_(?:NOEXCEPT|VISIBILITY) (?:\(\w*\))? )
            (?= \s* (?:[;{=]|override|final) )
        | (?<![,\\]\n) ^ [ \t]*+ ( [A-Z]+_\w*(?:NAMESPACE|EXPORT|DECLS)[A-Z_]*+ (?= [ \t]*$ ) | Q_OBJECT
            | [A-Z]+_[A-Z\d_]++
              (?= [ ]+ (?: template | explicit | ~ | [\w:]++ [ *&]++ [\w:]++ [ ]?[(\w] ) ) )
        | ^ [ \t]*+ ( (?:export[ ]+)? (?:module|import) \b [ \w.:<>"/]*+ ; | export (?=\s+[\w\[{]) )""",
}

_SETTINGS: dict[str, Any] = {"content": "data", "max_bytes": 250_000, "is_config": True}

LANGUAGES = (
    Language("python", ".py .pyi .pyw", Grammar("tree_sitter_python", **_PYTHON), "py", headers=".pyi"),
    Language(
        "notebook",
        ".ipynb",
        Grammar("tree_sitter_python", mask=r"(?m)^# %% \[md\](?s:.*?)(?=^# %%|\Z)|^[%!].*", **_PYTHON),
        "ipynb jupyter",
        sections="cells",
    ),
    Language("javascript", ".js .jsx .mjs .cjs", Grammar("tree_sitter_javascript", **_SCRIPT), "js jsx node"),
    Language("typescript", ".ts .mts .cts", Grammar(_TYPESCRIPT, **_SCRIPT), "ts", ".d.ts .d.mts .d.cts"),
    Language("typescript", ".tsx", Grammar("tree_sitter_typescript:language_tsx", **_SCRIPT), "tsx"),
    Language("vue", ".vue", _COMPONENT),
    Language("svelte", ".svelte", _COMPONENT),
    Language("c", ".c", Grammar("tree_sitter_c", **_C)),
    Language(
        "cpp",
        # A .h file may be C, which this grammar reads too.
        ".h .cc .cpp .cxx .cppm .ixx .hh .hpp .hxx .inl .ipp .tpp .cu .cuh",
        Grammar("tree_sitter_cpp", **_C),
        "c++",
        headers=".h .hh .hpp .hxx",
    ),
    Language(
        "go",
        ".go",
        Grammar(
            "tree_sitter_go",
            function="function_declaration method_declaration func_literal",
            prototype="method_elem",
            type="type_spec type_alias",
            variable="var_spec field_declaration",
            constant="const_spec",
            wrapper="type_declaration var_declaration const_declaration",
            scope="var_spec_list expression_list struct_type field_declaration_list interface_type",
        ),
        "golang",
    ),
    Language(
        "rust",
        ".rs",
        Grammar(
            "tree_sitter_rust",
            function="function_item macro_definition",
            prototype="function_signature_item",
            type="struct_item enum_item union_item trait_item type_item associated_type",
            module="mod_item",
            extension="impl_item:type",
            variable="field_declaration",
            constant="const_item static_item enum_variant",
            attribute="attribute_item",
            scope="foreign_mod_item declaration_list field_declaration_list enum_variant_list",
            comment="line_comment block_comment",
            not_doc=r"/[/*]!",
            mask=r"(?m)^ *cfg_\w+! (?=\{)",
            block="expression_statement block",
        ),
        "rs",
    ),
    Language(
        "java",
        ".java",
        Grammar(
            "tree_sitter_java",
            function="method_declaration constructor_declaration compact_constructor_declaration",
            prototype="annotation_type_element_declaration",
            type="""class_declaration interface_declaration enum_declaration record_declaration
                annotation_type_declaration""",
            variable="variable_declarator",
            constant="enum_constant",
            wrapper="field_declaration constant_declaration",
            scope="interface_body enum_body enum_body_declarations annotation_type_body",
            block="class_body",
            comment="line_comment block_comment",
        ),
    ),
    Language(
        "csharp",
        ".cs .csx",
        Grammar(
            "tree_sitter_c_sharp",
            function="""method_declaration constructor_declaration destructor_declaration indexer_declaration
                operator_declaration conversion_operator_declaration local_function_statement""",
            type="""class_declaration struct_declaration interface_declaration enum_declaration
                record_declaration delegate_declaration union_declaration""",
            module="namespace_declaration file_scoped_namespace_declaration",
            variable="variable_declarator property_declaration event_declaration",
            constant="enum_member_declaration",
            wrapper="field_declaration event_field_declaration variable_declaration global_statement",
            scope="declaration_list enum_member_declaration_list extension_declaration extension_body",
            comment="comment documentation_comment",
            # Both branches are read. A directive may stand anywhere, even inside a signature.
            mask=r"(?m)^[ \t]*+#(?:if|else|elif|endif|region|endregion|pragma|nullable).*",
        ),
        "c# cs",
    ),
    Language(
        "kotlin",
        ".kt .kts",
        Grammar(
            "tree_sitter_kotlin",
            function="function_declaration secondary_constructor",
            type="class_declaration object_declaration type_alias:type",
            variable="property_declaration:variable_declaration/identifier",
            constant="enum_entry:identifier",
            scope="class_body enum_class_body companion_object",
            one_line_body=r"""(?m)^[^\n"/*]*\b(?:class|interface|object)\b[^\n"/]*""",
            comment="line_comment block_comment",
        ),
        "kt",
    ),
    Language(
        "swift",
        ".swift",
        Grammar(
            "tree_sitter_swift",
            function="""function_declaration init_declaration deinit_declaration
                subscript_declaration:subscript macro_declaration:simple_identifier""",
            prototype="protocol_function_declaration operator_declaration:custom_operator",
            type="""class_declaration protocol_declaration typealias_declaration associatedtype_declaration
                precedence_group_declaration:simple_identifier""",
            extension="=extension",
            variable="""property_declaration:name/bound_identifier
                protocol_property_declaration:name/bound_identifier""",
            constant="enum_entry",
            scope="class_body enum_class_body protocol_body",
            comment="comment multiline_comment",
            by_keyword="class_declaration",
            mask=r"(?m)^[ \t]*+#(?:if|else|elseif|endif)\b.*",
        ),
    ),
    Language(
        "scala",
        ".scala .sc .sbt",
        Grammar(
            "tree_sitter_scala",
            function="function_definition =test =property",
            prototype="function_declaration",
            type="class_definition object_definition trait_definition enum_definition type_definition",
            module="package_object",
            variable="""val_definition:pattern var_definition:pattern val_declaration var_declaration
                given_definition""",
            constant="simple_enum_case full_enum_case",
            scope="""package_clause template_body with_template_body enum_body enum_case_definitions
                extension_definition""",
            block="instance_expression",
            by_keyword="call_expression",
            comment="comment block_comment",
        ),
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec .ru rakefile gemfile",
        Grammar(
            "tree_sitter_ruby",
            function="method singleton_method =define_method =it =specify =test =task",
            type="class",
            module="module",
            variable="assignment alias =attr_reader =attr_writer =attr_accessor =alias_method",
            wrapper="=private =protected =public =module_function =private_class_method",
            scope="body_statement singleton_class call argument_list if unless then else elsif begin",
            block="do_block",
            by_keyword="call",
            not_doc=r"#!|# *(?:frozen_string_literal|typed|encoding):",
        ),
        "rb",
    ),
    Language(
        "php",
        ".php .phtml",
        Grammar(
            "tree_sitter_php:language_php",
            function="function_definition method_declaration",
            type="class_declaration interface_declaration trait_declaration enum_declaration",
            variable="property_element:name/name",
            constant="const_element:name enum_case =define",
            wrapper="const_declaration property_declaration",
            scope="""namespace_definition declaration_list enum_declaration_list compound_statement
                if_statement else_clause""",
            by_keyword="expression_statement",
            prologue="<?php\n",
        ),
    ),
    Language(
        "elixir",
        ".ex .exs",
        Grammar(
            "tree_sitter_elixir",
            clause="=def =defp =defmacro =defmacrop =defguard =defguardp =defdelegate",
            function="=test",
            prototype="=@callback =@macrocallback",
            type="=@type =@typep =@opaque =defprotocol",
            module="=defmodule",
            extension="=defimpl",
            constant="unary_operator:operand/target",
            attribute="=@spec =@impl =@deprecated =@since =@tag",
            doc="=@doc =@typedoc",
            scope="do_block else_block =if =unless =for =describe",
            ignored="=@moduledoc =@behaviour =@derive =@compile =@dialyzer =@enforce_keys",
            by_keyword="call unary_operator",
        ),
        "ex",
    ),
    Language(
        "haskell",
        ".hs .hsc",
        Grammar(
            "tree_sitter_haskell",
            clause="signature function bind",
            type="data_type newtype type_synonym class type_family data_family",
            extension="instance",
            constant="data_constructor:constructor/name",
            variable="field",
            scope="declarations class_declarations instance_declarations data_constructors record fields",
            comment="comment haddock",
            not_doc=r"-- *[\^*$]",
            mask=r"(?m)^# *(?:if|el|endif|include|define|undef).*",
        ),
        "hs",
    ),
    Language(
        "lua",
        ".lua",
        Grammar(
            "tree_sitter_lua",
            function="function_declaration function_definition",
            variable="assignment_statement:variable_list/name",
            binding="field",
            wrapper="variable_declaration return_statement",
            scope="""expression_list function_call arguments parenthesized_expression block do_statement
                if_statement elseif_statement else_statement""",
            block="table_constructor",
            call="arguments parenthesized_expression",
        ),
    ),
    Language(
        "bash",
        ".sh .bash .zsh .ksh .bashrc .zshrc .bash_profile",
        Grammar(
            "tree_sitter_bash",
            function="function_definition",
            variable="variable_assignment =alias",
            wrapper="declaration_command redirected_statement",
            scope="if_statement elif_clause else_clause list compound_statement",
            by_keyword="command",
        ),
        "sh shell zsh",
    ),
    Language(
        "zig",
        ".zig",
        Grammar(
            "tree_sitter_zig",
            function="function_declaration test_declaration:string",
            type="""struct_declaration enum_declaration union_declaration opaque_declaration
                error_set_declaration""",
            variable="variable_declaration:identifier container_field",
            scope="block expression_statement return_expression",
            not_doc="//!",
        ),
    ),
    Language(
        "sql",
        ".sql .ddl .pgsql",
        Grammar(
            "tree_sitter_sql",
            function="""create_function:object_reference create_procedure:object_reference
                create_trigger:object_reference""",
            type="""create_table:object_reference create_view:object_reference create_type:object_reference
                create_materialized_view:object_reference""",
            module="create_schema:identifier",
            extension="alter_table:object_reference",
            variable="""column_definition create_index:column create_sequence:object_reference""",
            wrapper="statement",
            scope="column_definitions add_column transaction block",
            comment="comment marginalia",
            name_quotes='"`[]',
            # Rows of data, which are slow to parse; then what belongs to one dialect, or to a template.
            mask=r"""(?imsx) ^copy\b [^;]*+ ; .*? (?:^\\\.$|\Z)
                | ^(?:insert|replace)\s+into\b (?: (?!^(?:create|alter|go)\b) [^;'] | '[^']*+' )*+ ;?
                | ^do\s+\$\w*\$ (?:\s*begin\b)? | ^end\s*\$\w*\$ | ^delimiter\b[^\n]* | \{\{[^{}\n]*\}\}\.
                | \[(?=[a-z_]\w*\]) | (?<=\w)\] | (?<=char)\(max\) | \bidentity[ ]?\(\d+,[ ]?\d+\)""",
            terminator=r"(?im)^go *$",
            fallback=r"""(?imx) ^[ \t]*+ create \s+ (?:[\w=@`'%]++\s++){0,4}?
                (?: (?P<function>function|proc|procedure|trigger) | (?P<type>table|view|type|domain)
                    | (?P<module>package(?:\s+body)?) | (?P<variable>index|sequence|policy) )
                \s++ (?:concurrently\s+)?+ (?:if\s+not\s+exists\s+)?+ (?!on\b)
                (?P<name> (?:(?:\w++|"[^"\n]++"|`\w++`|\[[\w ]++\])\.?)++ )
                (?s:.*?) (?= (?:^(?:create|alter|drop|grant|go|delimiter)\b|\n\n--|\Z) )""",
        ),
        max_bytes=2_000_000,
    ),
    Language("markdown", ".md .markdown .mdx", aliases="md", content="docs", reader="markdown:sections"),
    Language("rst", ".rst", aliases="restructuredtext", content="docs", sections="headings"),
    Language("asciidoc", ".adoc", content="docs"),
    Language("bazel", ".bzl .bazel build"),
    Language("clojure", ".clj .cljs .cljc"),
    Language("cmake", ".cmake cmakelists.txt"),
    Language("css", ".css .scss .sass .less"),
    Language("cython", ".pyx .pxd", headers=".pxd"),
    Language("dart", ".dart"),
    Language("dockerfile", ".dockerfile dockerfile", is_config=True),
    Language("erlang", ".erl .hrl", headers=".hrl"),
    Language("fsharp", ".fs .fsi .fsx", aliases="f#", headers=".fsi"),
    Language("graphql", ".graphql .graphqls .gql", aliases="gql", reader="schemas:graphql"),
    Language("groovy", ".groovy .gradle"),
    Language("html", ".html .htm .erb .eex .heex .cshtml .twig .jinja .astro"),
    Language("julia", ".jl"),
    Language("make", ".mk makefile", aliases="makefile"),
    Language("nim", ".nim"),
    Language("objective-c", ".m .mm", aliases="objc"),
    Language("ocaml", ".ml .mli", headers=".mli"),
    Language("perl", ".pl .pm"),
    Language("powershell", ".ps1 .psm1", aliases="pwsh"),
    Language("protobuf", ".proto", aliases="proto", reader="schemas:protobuf"),
    Language("r", ".r"),
    Language("solidity", ".sol"),
    Language("terraform", ".tf .tofu", aliases="tf hcl", reader="keys:terraform", is_config=True),
    Language("json", ".json .jsonc", reader="keys:json", **_SETTINGS),
    Language("json", ".json5", **_SETTINGS),
    Language("json", ".jsonl", content="data"),
    Language("toml", ".toml", reader="keys:toml", **_SETTINGS),
    Language("xml", ".xml", content="data"),
    Language("yaml", ".yaml .yml", aliases="yml", reader="keys:yaml", **_SETTINGS),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
_BY_NAME = {name: each for each in reversed(LANGUAGES) for name in (each.name, *each.aliases.split())}
_INTERPRETER = re.compile(rb"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def language_of(path: str, source: bytes = b"") -> Language | None:
    """The language that a file's suffix names, or else its first line, as in a script."""
    name = path[path.rfind("/") + 1 :].lower()
    language = _BY_SUFFIX.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :])
    if language is None and (interpreter := _INTERPRETER.match(source, 0, 100)):
        return language_named(interpreter[1].decode())
    return language


def language_named(name: str) -> Language | None:
    """The language that people call by this name, such as `C#` or `golang`."""
    return _BY_NAME.get(name.lower())


def is_outlined(name: str) -> bool:
    """Whether the declarations of a language are read, by a grammar or otherwise."""
    language = _BY_NAME.get(name)
    return bool(language and (language.grammar or language.reader))
