//! A layer of `host/src` imports only those above it in the table of ARCHITECTURE.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex_lite::Regex;

use crate::support::checkout;

/// The released paths, which may name any layer and which no layer uses.
const RELEASED: &str = "released";

fn layers() -> Vec<String> {
    let page = fs::read_to_string(checkout("ARCHITECTURE.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Layers")).unwrap();
    section.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split('`').next()?.to_owned())).collect()
}

/// The top-level modules that some code names, given how many modules deep its file lies.
fn named_modules(code: &str, depth: usize) -> BTreeSet<String> {
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let code = Regex::new(r"#\[doc\(hidden\)\]\s*pub use crate::released::[\w:]+\*;").unwrap().replace_all(&code, "");
    let top = Regex::new(&format!(r"(?:\bcrate::|\b(?:super::){{{depth},}})(\w+|\{{[^;]*)")).unwrap();
    let mut named = BTreeSet::new();
    for found in top.captures_iter(&code) {
        let mut nesting = 0;
        let starts = found[1].split_inclusive(['{', '}', ',']).filter_map(|piece| {
            let name =
                piece.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|_| nesting <= 1);
            nesting += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
            name.filter(|name| !name.is_empty())
        });
        named.extend(starts.map(String::from));
    }
    named
}

/// Each source file with its layer, its depth in modules, and its text.
fn sources() -> Vec<(String, String, usize, String)> {
    let source = checkout("host/src");
    let files =
        walkdir::WalkDir::new(&source).follow_links(true).into_iter().map(|file| file.unwrap().path().to_owned());
    let describe = |path: &Path| {
        let relative = path.strip_prefix(&source).unwrap().with_extension("");
        let modules: Vec<_> =
            relative.iter().map(|name| name.to_str().unwrap()).filter(|name| *name != "mod").collect();
        (path.display().to_string(), modules[0].to_owned(), modules.len(), fs::read_to_string(path).unwrap())
    };
    let all = files.filter(|path| path.extension().is_some_and(|end| end == "rs")).map(|path| describe(&path));
    all.filter(|(_, layer, ..)| !["lib", "main", RELEASED].contains(&layer.as_str())).collect()
}

#[test]
fn each_layer_imports_only_those_above_it() {
    let layers = layers();
    let mut wrong = Vec::new();
    for (path, layer, depth, code) in sources() {
        let own =
            layers.iter().position(|known| *known == layer).unwrap_or_else(|| panic!("`{layer}` is not in the table"));
        // Inside `mod tests`, `super` is the file itself.
        let (product, tests) = code.split_once("\nmod tests {").unwrap_or((&code, ""));
        let named = named_modules(product, depth).into_iter().chain(named_modules(tests, depth + 1));
        wrong.extend(named.filter(|name| !layers[..=own].contains(name)).map(|name| format!("{path} imports {name}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    let present: BTreeSet<_> = sources().into_iter().map(|(_, layer, ..)| layer).collect();
    assert_eq!(present, BTreeSet::from_iter(layers));
}

#[test]
fn only_the_runtime_names_wasmtime() {
    let importers = sources().into_iter().filter(|(.., code)| code.contains("wasmtime::")).map(|(_, layer, ..)| layer);
    assert_eq!(importers.collect::<BTreeSet<_>>(), ["runtime".into()].into());
}

#[test]
fn only_the_platform_module_knows_a_system() {
    for (path, _, _, code) in
        sources().into_iter().filter(|(path, ..)| !path.contains("platform") && !path.contains("tests"))
    {
        let product = code.split("\nmod tests {").next().unwrap();
        for word in ["std::os::", "rustix::", "libc::", "windows_sys::", ".canonicalize()"] {
            assert!(!product.contains(word), "{path} has `{word}`; use `base::platform`");
        }
    }
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{a::{x, y}, b};\nuse crate::c::{z};\nuse super::super::d;\nuse super::own;\n\
                // crate::comment\nfn f() { crate::e::g(crate::h::I) }\n#[doc(hidden)]\npub use crate::released::x::*;";
    assert_eq!(named_modules(code, 2), ["a", "b", "c", "d", "e", "h"].map(String::from).into());
    assert_eq!(named_modules("use crate::released::x::Y;", 1), [RELEASED.into()].into());
}
