//! The shape of the source: which folder may import which, no cycle between files, and where I/O and `unsafe` may be.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

const MAY_IMPORT: [(&str, &[&str]); 9] = [
    ("model", &[]),
    ("wire", &["model"]),
    ("naming", &["model"]),
    ("config", &["model", "naming"]),
    ("engine", &["model", "naming", "config"]),
    ("analysis", &["model", "wire", "naming"]),
    ("linux", &["model", "wire"]),
    ("output", &["model", "wire", "naming", "config", "engine", "analysis"]),
    ("app", &["model", "wire", "naming", "config", "engine", "analysis", "linux", "output"]),
];

type Module = Vec<String>;

/// Each file's module and its code, without comments and unit tests.
fn sources() -> BTreeMap<Module, String> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
    let read = |path: std::path::PathBuf| {
        let name = path.to_str().unwrap().strip_prefix(root).unwrap().trim_end_matches(".rs").trim_end_matches("/mod");
        let text = fs::read_to_string(&path).unwrap().replace("pub(in crate::", "pub(in ");
        let code =
            text.lines().take_while(|line| *line != "#[cfg(test)]").filter(|line| !line.trim().starts_with("//"));
        (name.split('/').map(str::to_owned).collect(), code.collect::<Vec<_>>().join("\n"))
    };
    glob::glob(&format!("{}*/**/*.rs", glob::Pattern::escape(root))).unwrap().map(Result::unwrap).map(read).collect()
}

/// Every path in `code` that starts with `crate` or `super`, from the crate's root. rustfmt nests no braces here.
fn paths(module: &[String], code: &str) -> Vec<Module> {
    let mut paths = Vec::new();
    for (start, prefix) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        let rest = &code[start + prefix.len()..];
        let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(rest.len());
        let mut path = if prefix == "super::" { module[..module.len() - 1].to_vec() } else { Vec::new() };
        path.extend(rest[..end].split("::").filter(|part| !part.is_empty()).map(str::to_owned));
        match rest[end..].strip_prefix('{').and_then(|group| group.split_once('}')) {
            Some((group, _)) => {
                paths.extend(group.split(',').map(|item| [&path[..], &[item.trim().to_owned()]].concat()))
            }
            None => paths.push(path),
        }
    }
    paths
}

/// What each file imports. A `mod.rs` counts as importing all its files.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources = sources();
    let file_of = |path: Module| {
        (1..=path.len()).rev().map(|length| path[..length].to_vec()).find(|file| sources.contains_key(file))
    };
    let imports_of = |module: &Module, code| {
        let children = sources.keys().filter(|other| other.len() == module.len() + 1 && other.starts_with(module));
        paths(module, code).into_iter().map(|path| file_of(path).unwrap()).chain(children.cloned()).collect()
    };
    sources.iter().map(|(module, code)| (module.clone(), imports_of(module, code))).collect()
}

#[test]
fn imports_go_only_up_the_list() {
    let allowed = BTreeMap::from(MAY_IMPORT);
    for (file, imported) in imports() {
        for other in imported {
            let is_allowed = other[0] == file[0] || allowed[file[0].as_str()].contains(&other[0].as_str());
            assert!(is_allowed, "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left.len() > 50 && left.values().map(BTreeSet::len).sum::<usize>() > 200, "the imports were not found");
    while let Some(leaf) = left.iter().find(|(_, imported)| imported.iter().all(|other| !left.contains_key(other))) {
        left.remove(&leaf.0.clone());
    }
    assert!(left.is_empty(), "there is a circle among {:?}", left.keys());
}

#[test]
fn only_linux_has_unsafe_only_it_and_app_do_io_and_nothing_starts_a_thread() {
    for (file, code) in sources() {
        let mut forbidden = vec!["thread::spawn", "spawn_blocking", "tokio::fs"];
        if file[0] != "linux" {
            forbidden.extend(["unsafe", "rustix", "std::fs"]);
        }
        if file[0] != "linux" && file[0] != "app" {
            forbidden.extend([
                "tokio",
                "tracing",
                "std::env",
                "std::process::Command",
                "Instant",
                "SystemTime",
                "print!",
                "println!",
            ]);
        }
        assert_eq!(forbidden.iter().find(|word| code.contains(*word)), None, "in {file:?}");
    }
}
