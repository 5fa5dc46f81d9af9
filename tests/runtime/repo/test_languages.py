"""In each sample, `«kind Container.name»` marks the line on which that is declared."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.repo import walking
from runtime.repo.kinds import kind_of
from runtime.repo.languages import language_named, language_of
from runtime.repo.passages import split

SAMPLES = {
    "a.py": """
        LIMIT = 5 «constant LIMIT»
        @dataclass
        class Cart: «type Cart»
            owner: str «variable Cart.owner»
            @overload
            def total(self) -> int: ... «prototype Cart.total»
            def total(self): «function Cart.total»
                local = 1
                def add(): pass «function Cart.total.add»
    """,
    "a.js": """
        const fs = require("fs");
        !function () {
          var count = 0; «variable count»
          function open() {} «function open»
        }();
        (function () {
          Door.prototype.shut = function () {}; «function Door.shut»
        }).call(this);
        define([], function () {
          function knock() {} «function knock»
          return { ring: () => 1 }; «function ring»
        });
        exports.lock = debounce(() => 1); «function lock»
    """,
    "a.ts": """
        export const api = { «constant api»
          get() {}, «function api.get»
        } as const;
        const load = (() => 1) satisfies Loader; «function load»
        interface Store { «type Store»
          put(key: string): void; «prototype Store.put»
        }
        type Id = string; «type Id»
        enum Side { «type Side»
          Left, «constant Side.Left»
        }
    """,
    "a.vue": """
        <template><p>function no() {}</p></template>
        <script setup lang="ts" generic="T extends Box<U>">
        function save(id: number) {} «function save»
        </script>
    """,
    "a.svelte": """
        <script>
          export let title; «variable title»
        </script>
        <!-- <script>function ghost() {}</script> -->
        <h1>{title}</h1>
    """,
    "a.c": """
        #define LIMIT 5 «constant LIMIT»
        typedef struct {
          int x; «variable point.x»
        } point; «type point»
        struct other *find(void); «prototype find»
        int start(void *a) __THROW __nonnull ((1)); «prototype start»
        static int *
        make(int a) { return 0; } «function make»
    """,
    "a.cpp": """
        LIB_BEGIN_NAMESPACE
        class LIB_API Door : public Part { «type Door»
         public:
          LIB_INLINE void open(); «prototype Door.open»
        };
        template <class T> int &Box<T>::get() { return x; } «function Box.get»
    """,
    "a.go": """
        package a
        const Limit = 5 «constant Limit»
        var Open = func() {} «function Open»
        type Store interface { «type Store»
            Put() «prototype Store.Put»
        }
        func (c *Cache[K, V]) Evict() {} «function Cache.Evict»
    """,
    "a.rs": """
        const LIMIT: u8 = 5; «constant LIMIT»
        pub struct Cache<T>(T); «type Cache»
        impl<T> Store for Cache<T> { «extension Cache»
            fn evict(&self) {} «function Cache.evict»
        }
        cfg_net! {
            fn bind() {} «function bind»
        }
    """,
    "A.java": """
        @Deprecated
        class Cache { «type Cache»
          static final int LIMIT = 5; «constant Cache.LIMIT»
          void evict() {} «function Cache.evict»
        }
    """,
    "a.cs": """
        namespace Shop.Data; «module Shop.Data»
        public record Cache<T> { «type Shop.Data.Cache»
          public int Size { get; } «variable Shop.Data.Cache.Size»
        #if FAST
          [Pure]
        #endif
          void Evict() {} «function Shop.Data.Cache.Evict»
        }
    """,
    "a.kt": """
        interface Store { fun put(): Int } «type Store» «function Store.put»
        typealias Id = Int «type Id»
        class Cache { «type Cache»
          companion object {
            const val LIMIT = 5 «constant Cache.LIMIT»
          }
          fun evict() = 1 «function Cache.evict»
        }
    """,
    "a.swift": """
        struct Cache { «type Cache»
          let size = 5 «variable Cache.size»
          init() {} «function Cache.init»
        }
        public extension Cache { «extension Cache»
          func evict() {} «function Cache.evict»
        }
    """,
    "a.scala": """
        trait Store { «type Store»
          def put(): Unit «prototype Store.put»
        }
        object Cache: «type Cache»
          val size = 5 «variable Cache.size»
          def evict() = 1 «function Cache.evict»
    """,
    "a.rb": """
        module Shop «module Shop»
          class Cache < Store «type Shop.Cache»
            LIMIT = 5 «constant Shop.Cache.LIMIT»
            attr_reader :size «variable Shop.Cache.size»
            def self.open; end «function Shop.Cache.open»
            private def empty?; end «function Shop.Cache.empty?»
          end
        end
    """,
    "a.php": """
        <?php
        define('MODE', 1); «constant MODE»
        final class Cache { «type Cache»
          const LIMIT = 5; «constant Cache.LIMIT»
          private $size; «variable Cache.size»
          public function evict() {} «function Cache.evict»
        }
    """,
    "a.ex": """
        defmodule Shop.Cache do «module Shop.Cache»
          @moduledoc "Holds things."
          @limit 5 «constant Shop.Cache.limit»
          @type t :: map «type Shop.Cache.t»
          @spec evict!(t) :: t
          def evict!(nil), do: nil «function Shop.Cache.evict!»
          def evict!(cache) when is_map(cache), do: cache
        end
    """,
    "a.hs": """
        data Cache «type Cache»
          = Empty «constant Cache.Empty»
        evict :: Cache -> Cache «function evict»
        evict Empty = Empty
        evict other = other
        (<+>) :: Cache «function <+>»
        a <+> b = a
        class Store a where «type Store»
          put :: a «function Store.put»
    """,
    "a.lua": """
        local json = require("json")
        local LIMIT = 5 «constant LIMIT»
        function Cache:evict() end «function Cache.evict»
        M.open = function() end «function M.open»
    """,
    "deploy": """#!/usr/bin/env bash
        readonly LIMIT=5 «constant LIMIT»
        function roll-back { :; } «function roll-back»
    """,
    "a.zig": """
        const std = @import("std");
        const Allocator = std.mem.Allocator;
        pub const Cache = struct { «type Cache»
            size: u8, «variable Cache.size»
            pub fn evict() void {} «function Cache.evict»
        };
    """,
    "a.sql": """
        CREATE TABLE IF NOT EXISTS "shop"."user" ( «type shop.user»
          id int, «variable shop.user.id»
          CONSTRAINT one UNIQUE (id)
        );
        INSERT INTO logs VALUES ('a; CREATE TABLE no (a int)');
        CREATE UNIQUE INDEX by_id ON logs (id); «variable by_id»
        ALTER TABLE logs ADD COLUMN at int; «extension logs» «variable logs.at»
        CREATE FUNCTION touch() RETURNS trigger AS $$ «function touch»
        BEGIN
          RETURN NEW;
        END;
        $$ LANGUAGE plpgsql;
        CREATE POLICY own ON logs USING (true); «variable own»
        create view recent as select 1; «type recent»
    """,
    "server.sql": """
        CREATE TABLE [dbo].[Orders] ( «type dbo.Orders»
          [Name] NVARCHAR(MAX) «variable dbo.Orders.Name»
        )
        GO
        CREATE PROCEDURE dbo.GetOrders @id INT «function dbo.GetOrders»
        AS SELECT 1
        GO
    """,
    "a.proto": """
        option (file) = { message: 1 };
        message Order { «type Order»
          map<string, Item> items = 1 [(rule).x = {min: 1}]; «variable Order.items»
          oneof payer { string message = 2; } «variable Order.payer» «variable Order.message»
          enum State { option allow_alias = true; OPEN = 0; } «type Order.State» «constant Order.State.OPEN»
          // message Old {
        }
        service Shop { «type Shop»
          rpc Get(stream Id) returns (Order) { option (http) = { get: "/{id}" }; } «function Shop.Get»
        }
    """,
    "a.graphql": """
        type Order implements Node @key(fields: "id") { «type Order»
          "type: none"
          items(first: Int = 1): [Item!]! @deprecated «variable Order.items»
        }
        extend type Order { type: Int } «extension Order» «variable Order.type»
        enum State { OPEN @old } «type State» «constant State.OPEN»
        query Recent($n: Page = {size: 1}) { orders { total: sum } } «function Recent»
    """,
    "a.tf": """
        resource "aws_s3_bucket" "logs" { «block aws_s3_bucket.logs»
          tags = { team = 1 } «key aws_s3_bucket.logs.tags» «key aws_s3_bucket.logs.tags.team»
        }
        locals { zone = 1 } «constant local.zone»
        variable "region" {} «block var.region»
        data "aws_ami" "base" {} «block data.aws_ami.base»
    """,
    "a.yaml": """
        services: «key services»
          web: &web «key services.web»
            <<: *base
            env: «key services.web.env»
              - name: PORT «key services.web.env.PORT» «key services.web.env.PORT.name»
              - from: vault «key services.web.env.from»
        {{- if .Values.image }}
        "image.tag": {{ .Values.name }}:{{ .Values.tag }} «key image.tag»
        ---
        kind: Service «block Service.web» «key Service.web.kind»
        metadata: {name: web} «key Service.web.metadata» «key Service.web.metadata.name»
    """,
    "a.toml": """
        title = "Shop" «key title»
        [tool.'ruff'] «key tool.ruff»
        lint.select = {all = true} «key tool.ruff.lint.select» «key tool.ruff.lint.select.all»
    """,
    "a.json": """{
          // "old": 1,
          "scripts": {"build": "tsc",}, «key scripts» «key scripts.build»
        }
    """,
    "a.md": """---
        title: Guide
        ---
        # Guide «section Guide»
        ```sh
        # no heading
        ```
        ## Backups ## «section Guide.Backups»

        Mail «section Mail»
        ====
    """,
}
MARK = re.compile(r" «(\w+) (.*?)»")


def sample(path):
    return SAMPLES[path].replace("\n        ", "\n")


def shown(path, source):
    """Each passage's text, with the name of its declaration."""
    passages, declarations, _ = split(path, source)
    return [
        (declarations[number].name if number >= 0 else None, source[start:end].decode().strip())
        for start, end, number in passages
    ]


@pytest.mark.parametrize("path", SAMPLES)
def test_declarations_have_their_kind_container_name_and_line(path):
    lines = enumerate(map(MARK.findall, sample(path).split("\n")), 1)
    declarations = split(path, MARK.sub("", sample(path)).encode()).declarations
    found = [(each.line, each.kind, f"{each.container}.{each.name}".lstrip(".")) for each in declarations]
    assert sorted(found) == sorted((number, *mark) for number, marks in lines for mark in marks)


@given(st.sampled_from(list(SAMPLES)), st.integers(0, 200), st.integers(0, 30), st.binary(max_size=5))
def test_damaged_source_is_covered_by_passages_in_order(path, start, length, filler):
    source = MARK.sub("", sample(path)).encode()
    source = source[:start] + filler + source[start + length :]
    passages, _, failure = split(path, source)
    offsets = [offset for passage in passages for offset in passage[:2]]
    assert "crashed" not in failure
    assert offsets == sorted(offsets)
    for word in re.finditer(rb"\b[A-Z][a-z]{3,}", source):
        assert any(passage.start < word.end() and word.start() < passage.end for passage in passages)


def test_a_type_is_cut_into_its_head_and_its_methods():
    source = b"require 'a'\n# Holds things.\nclass Cache\n  SIZE = 1\n  # Drops one.\n  def evict; end\nend\n"
    assert shown("a.rb", source) == [
        (None, "require 'a'"),
        ("Cache", "# Holds things.\nclass Cache\n  SIZE = 1"),
        ("evict", "# Drops one.\n  def evict; end"),
    ]


def test_a_long_function_is_cut_around_the_functions_in_it():
    source = b"module.exports = function plugin() {\n" + b"  setUp();\n" * 80 + b"  function stop() {}\n};"
    assert shown("a.js", source)[-1] == ("stop", "function stop() {}")


def test_a_heading_without_text_leads_the_next_section():
    assert shown("a.md", b"# Guide\n\n## Mail\nSet it.") == [("Mail", "# Guide\n\n## Mail\nSet it.")]


def test_a_modules_own_comment_is_no_functions():
    assert shown("a.rs", b"//! Caches.\nfn evict() {}") == [(None, "//! Caches."), ("evict", "fn evict() {}")]


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_read_by_cell_without_outputs(tree, indent):
    cells = [
        {"cell_type": "markdown", "source": ["It's clean\n", "data"]},
        {"cell_type": "code", "outputs": [{"text": "A" * 2_000_000}], "source": ["def clean():\n", "  pass"]},
        {"cell_type": "code", "outputs": [], "source": "%time\nplot()"},
    ]
    text = json.dumps({"cells": cells}, indent=indent)
    root = tree({"a.ipynb": text, "damaged.ipynb": text[:99]})
    sources = {path: walking.read_source(root, path) for path, _ in walking.walk(root)}
    assert sources["damaged.ipynb"] == b""
    assert shown("a.ipynb", sources["a.ipynb"]) == [
        ("cell 1", "# %% [md]\nIt's clean\ndata"),
        ("clean", "def clean():\n  pass"),
        ("cell 3", "# %%\n%time\nplot()"),
    ]
    if indent:
        assert "def clean" in text.split("\n")[split("a.ipynb", sources["a.ipynb"]).declarations[2].line - 1]


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("src/main/java/com/example/A.java", "", "source"),
        ("tools/gen.go", "package a\nconst banner = `\n// Code generated by gen. DO NOT EDIT.`", "source"),
        ("build.nim", "", "source"),
        ("a.go", "// Code generated by gen. DO NOT EDIT.\npackage a", "generated"),
        ("app.js", "function a(){}" * 100, "generated"),
        ("dist/node/app.cjs", "", "generated"),
        ("index.d.ts", "", "header"),
        ("Shop.Tests.Speed/Cart.cs", "", "test"),
        ("src/CartSpec.scala", "", "test"),
        ("examples/a.py", "", "example"),
        ("README", "", "docs"),
        ("CHANGELOG.md", "", "changelog"),
        ("locales/de.json", "", "translation"),
        ("requirements/dev.txt", "", "manifest"),
    ],
)
def test_a_files_kind(path, text, kind):
    assert kind_of(path, text.encode()) == kind


def test_a_language_is_known_by_its_usual_names():
    assert language_named("C#") is language_of("src/A.CS")
    assert language_named("cobol") is None
