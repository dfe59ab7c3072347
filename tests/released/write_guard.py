#!/usr/bin/env python3
"""Writes a Rust module that uses every public item of a crate, from rustdoc's JSON. See docs/testing.md.

Usage: write_guard.py CRATE.json [EARLIER.rs ...] > MODULE.rs. Lines that an earlier module has are left out.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
# The type parameter `Who`, a name or an id, is tried as an id.
# Blanket and compiler-internal traits say nothing about our types.
TRAITS = {"Send", "Sync", "Unpin", "Clone", "Copy", "Debug", "Default", "Display", "Eq", "Error", "Hash", "Ord"}
TRAITS |= {"PartialEq", "PartialOrd", "Serialize", "Deserialize", "From", "TryFrom", "FromStr", "Deref", "Iterator"}
TRAITS |= {"BitOr", "BitAnd", "Query", "Args", "ValueEnum", "AsRef"}


class Crate:
    def __init__(self, document: Json) -> None:
        self.index: Json = document["index"]
        self.paths: Json = document["paths"]
        root = self.item(document["root"])
        self.name: str = root["name"]
        self.exports = sorted(self.walk(root, self.name), key=lambda export: export[0])
        self.public = {item["id"]: path for path, item in reversed(self.exports) if item}
        self.owner = ""

    def item(self, number: int) -> Json:
        return self.index.get(str(number))

    def walk(self, module: Json, prefix: str) -> Iterator[tuple[str, Json]]:
        for item in map(self.item, module["inner"]["module"]["items"]):
            name = item["name"]
            if use := item["inner"].get("use"):
                name, item = use["name"], self.item(use["id"])
                if use["is_glob"]:
                    # Another crate's items are in its own guard.
                    yield from self.walk(item, prefix) if item else ()
                    continue
            yield f"{prefix}::{name}", item
            if item and "module" in item["inner"]:
                yield from self.walk(item, f"{prefix}::{name}")

    def path(self, path: Json) -> str:
        name = self.public.get(path["id"])
        if name is None:
            first, *middle, last = self.paths[str(path["id"])]["path"]
            if first in ("std", "core", "alloc"):
                name = f"std::{middle[0]}::{last}"
            elif first == "gardariki_motion":
                name = f"g::{middle[0]}::{last}"
            else:
                name = f"{first.removesuffix('_core').removesuffix('_builder')}::{last}"
        return str(name).replace("serde::DeserializeOwned", "serde::de::DeserializeOwned") + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        if not arguments:
            return ""
        if call := arguments.get("parenthesized"):
            return f"({', '.join(map(self.type, call['inputs']))}){self.result(call['output'])}"
        angled = arguments["angle_bracketed"]
        parts = [part.get("lifetime") or self.type(part["type"]) for part in angled["args"]]
        parts += [f"{c['name']} = {self.type(c['binding']['equality']['type'])}" for c in angled["constraints"]]
        return f"<{', '.join(parts)}>" if parts else ""

    def result(self, output: Json) -> str:
        return f" -> {self.type(output)}" if output else ""

    def bounds(self, bounds: Json) -> str:
        def one(bound: Json) -> str:
            if trait := bound.get("trait_bound"):
                return ("?" if trait["modifier"] == "maybe" else "") + self.path(trait["trait"])
            return str(bound.get("outlives", ""))

        return " + ".join(filter(None, map(one, bounds)))

    def type(self, node: Json) -> str:
        ((kind, value),) = node.items()
        match kind:
            case "resolved_path":
                return self.path(value)
            case "generic" | "primitive":
                return {"Self": self.owner, "Who": "g::collision::Id"}.get(value, str(value))
            case "tuple":
                return f"({''.join(self.type(part) + ',' for part in value)})"
            case "slice":
                return f"[{self.type(value)}]"
            case "array":
                return f"[{self.type(value['type'])}; {value['len']}]"
            case "impl_trait":
                return f"impl {self.bounds(value)}"
            case "dyn_trait":
                return "dyn " + " + ".join(self.path(part["trait"]) for part in value["traits"])
            case "borrowed_ref":
                inner = self.type(value["type"])
                inner = f"({inner})" if inner.startswith(("impl", "dyn")) else inner
                return f"&{value['lifetime'] or ''} {'mut ' * value['is_mutable']}{inner}".replace("& ", "&")
            case "qualified_path":
                return f"{self.type(value['self_type'])}::{value['name']}{self.arguments(value['args'])}"
        raise ValueError(f"a kind of type that is not handled: {kind}")

    def parameters(self, *generics: Json) -> str:
        lifetimes, types = [], []
        for parameter in (parameter for each in generics for parameter in each["params"]):
            if "lifetime" in parameter["kind"]:
                lifetimes.append(parameter["name"])
            elif not parameter["kind"]["type"]["is_synthetic"] and parameter["name"] != "Who":
                types.append(f"{parameter['name']}: {self.bounds(parameter['kind']['type']['bounds'])}")
        return f"<{', '.join(lifetimes + types)}>" if lifetimes or types else ""

    def function(self, path: str, function: Json, *outer: Json) -> str:
        inputs, output = function["sig"]["inputs"], self.result(function["sig"]["output"])
        # Without `self`, an elided lifetime of the result has to be named.
        typed = [self.type(kind) for _, kind in inputs]
        generics = self.parameters(*outer, function["generics"])
        if inputs and inputs[0][0] == "self" and typed[0].startswith("&") and not typed[0].startswith("&'"):
            typed[0], generics = "&'s " + typed[0][1:], "<'s, " + (generics[1:] or ">")
            output = output.replace("'_", "'s").replace("&'", "\0").replace("&", "&'s ").replace("\0", "&'")
        clauses = [p["bound_predicate"] for p in function["generics"]["where_predicates"]]
        where = "".join(f"{self.type(c['type'])}: {self.bounds(c['bounds'])}, " for c in clauses)
        own = function["generics"]["params"]
        named = ", ".join(p["name"] for p in own if p["kind"].get("type", {}).get("is_synthetic") is False)
        passed = ", ".join(f"a{n}" for n in range(len(typed)))
        return (
            f"{'const ' * function['header']['is_const']}fn f{generics}"
            f"({', '.join(f'a{n}: {kind}' for n, kind in enumerate(typed))}){output}{' where ' * bool(where)}{where} "
            f"{{ {path}{'::<' + named + '>' if named else ''}({passed}) }}"
        )

    def shape(self, path: str, item: Json, kind: Json, generics: str) -> str:
        """Takes a struct or a variant apart, and puts it together again if it may not grow."""
        listed = [] if isinstance(kind, str) else next(iter(kind.values()))
        closed = "non_exhaustive" not in item["attrs"]
        if isinstance(listed, dict):
            closed, listed = closed and not listed["has_stripped_fields"], listed["fields"]
        fields = [self.item(number) for number in listed if number is not None]
        closed = closed and len(fields) == len(listed)
        pattern = f"{path} {{ {''.join(field['name'] + f': f{n}, ' for n, field in enumerate(fields))}"
        checks = "".join(f"let _: &{self.type(f['inner']['struct_field'])} = &f{n}; " for n, f in enumerate(fields))
        again = f"let _: {self.owner} = {pattern}}}; " * closed
        return f"fn f{generics}(v: {self.owner}) {{ if let {pattern}.. }} = v {{ {checks}{again}}} }}"

    def members(self, impl: Json) -> Iterator[str]:
        self.owner = self.type(impl["for"])
        if trait := impl["trait"]:
            if trait["path"].split("::")[-1] in TRAITS and not impl["is_negative"] and not impl["blanket_impl"]:
                generics = self.parameters(impl["generics"])
                bound = self.path(trait).replace(f"<&{self.name}", f"<&'static {self.name}")
                # Whether a generic type is `Send` or `Sync` depends on its parameters.
                if not (impl["is_synthetic"] and ":" in generics):
                    yield f"fn f{generics}(v: {self.owner}) -> impl {bound} {{ v }}"
            return
        for member in map(self.item, impl["items"]):
            yield from self.value(f"<{self.owner}>::{member['name']}", member, impl["generics"])

    def value(self, path: str, item: Json, *outer: Json) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        if kind == "function":
            yield self.function(path, inner, *outer)
        elif kind in ("constant", "assoc_const"):
            yield f"const C: {self.type(inner['type'])} = {path};"

    def uses(self, path: str, item: Json) -> Iterator[str]:
        yield f"use {path} as _;"
        if not item or self.public[item["id"]] != path:
            return
        yield from self.value(path, item)
        ((kind, inner),) = item["inner"].items()
        if kind == "trait":
            self.owner = "T"
            needed = ""
            for member in map(self.item, inner["items"]):
                function = member["inner"]["function"]
                call = self.function(f"T::{member['name']}", function)
                yield call.replace(">(a0", f"T: {path}>(a0", 1)
                inputs = "".join(f", _: {self.type(kind)}" for _, kind in function["sig"]["inputs"][1:])
                if not function["has_body"]:
                    output = self.result(function["sig"]["output"])
                    needed += f"fn {member['name']}(&self{inputs}){output} {{ loop {{}} }}"
            yield f"struct T; impl {path} for T {{ {needed} }} fn f(_: &dyn {path}) {{}}"
        if kind not in ("struct", "enum"):
            return
        generics = self.parameters(inner["generics"])
        names = ", ".join(self.type({"generic": parameter["name"]}) for parameter in inner["generics"]["params"])
        self.owner = f"{path}<{names}>" if names else path
        if kind == "struct":
            yield self.shape(path, item, inner["kind"], generics)
        else:
            variants = [(f"{path}::{v['name']}", v) for v in map(self.item, inner["variants"])]
            yield from (self.shape(name, v, v["inner"]["variant"]["kind"], generics) for name, v in variants)
            if "non_exhaustive" not in item["attrs"]:
                arms = " | ".join(f"{name} {{ .. }}" for name, _ in variants)
                yield f"fn f{generics}(v: {self.owner}) {{ let ({arms}) = v; }}"
        for impl in inner["impls"]:
            yield from self.members(self.item(impl)["inner"]["impl"])


def main() -> None:
    crate = Crate(json.loads(Path(sys.argv[1]).read_text()))
    seen = {line for path in sys.argv[2:] for line in Path(path).read_text().splitlines()}
    print("// Written by write_guard.py from a release. Never edit it: mend the library instead.")
    for path, item in crate.exports:
        for use in crate.uses(path, item):
            line = f"const _: () = {{ {use} }};".replace(f"{crate.name}::", "g::")
            if line not in seen:
                seen.add(line)
                print(line)


if __name__ == "__main__":
    main()
