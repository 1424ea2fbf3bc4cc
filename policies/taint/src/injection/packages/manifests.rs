//! The packages that a manifest, or a few lines of one, depends on.

use hookrein_sdk::paths;

use crate::wording::among;

/// Keys that have a version and name no package.
const NOT_PACKAGES: &str = "version node npm pnpm yarn bun vscode python edition rust-version resolver";

pub fn ecosystem_of(path: &str) -> Option<&'static str> {
    let name = paths::name(path);
    let is_list = name.ends_with(".txt") || name.ends_with(".in");
    Some(match name {
        "package.json" => "npm",
        "pyproject.toml" | "Pipfile" => "pypi",
        "Cargo.toml" => "crates.io",
        "Gemfile" => "rubygems",
        "go.mod" => "go",
        _ if path.contains("/.github/workflows/") => "actions",
        _ if is_list && (name.contains("requirements") || path.contains("/requirements/")) => "pypi",
        _ => return None,
    })
}

pub fn declared(path: &str, text: &str) -> Vec<String> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/']));
    let names: Vec<&str> = match paths::name(path) {
        "package.json" => lines().flat_map(in_json).collect(),
        "pyproject.toml" | "Cargo.toml" | "Pipfile" => in_toml(lines(), paths::name(path) == "pyproject.toml"),
        "Gemfile" => lines().filter_map(|line| line.strip_prefix("gem ")?.split(['"', '\'']).nth(1)).collect(),
        "go.mod" => {
            let required = lines().filter(|line| line.contains(" v"));
            required.flat_map(str::split_whitespace).filter(|word| word.contains('/')).collect()
        }
        _ if ecosystem_of(path) == Some("actions") => {
            let used =
                lines().filter_map(|line| line.split_once("uses:")?.1.trim().trim_matches(['"', '\'']).split_once('@'));
            used.map(|(name, _)| name).collect()
        }
        _ => lines().filter(|line| !line.starts_with('-')).map(requirement).collect(),
    };
    names.into_iter().filter(|name| !name.is_empty() && !among(name, NOT_PACKAGES)).map(String::from).collect()
}

/// The name in a line such as `httpx[http2]>=0.27`.
fn requirement(line: &str) -> &str {
    let name = line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
    name.filter(|_| !line.contains("://")).unwrap_or_default()
}

fn is_version(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit() || "^~*<>=".contains(c)) || among(value, "latest next")
}

/// `"name": "version"`, and `dependencies.name=version` as `npm pkg set` has it.
fn in_json(line: &str) -> Vec<&str> {
    let parts: Vec<&str> = line.split('"').collect();
    let quoted = parts.windows(3).filter_map(|parts| match parts {
        [name, colon, value] if colon.trim() == ":" => Some((*name, *value)),
        _ => None,
    });
    let set = line.split_once("ependencies.").and_then(|(_, setting)| setting.split_once('='));
    let pairs = quoted.chain(set);
    pairs
        .filter_map(|(name, value)| match value.strip_prefix("npm:") {
            Some(real) => {
                Some(real.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(real, |(name, _)| name))
            }
            None => is_version(value).then_some(name),
        })
        .collect()
}

/// A few lines with no table before them are taken to be among the dependencies.
fn in_toml<'a>(lines: impl Iterator<Item = &'a str>, has_lists: bool) -> Vec<&'a str> {
    let is_about_packages = |name: &str| name.contains("dependenc") || name.ends_with("packages") || name == "requires";
    let (mut names, mut in_table, mut in_list) = (Vec::new(), true, true);
    for line in lines {
        if let Some(table) = line.strip_prefix('[') {
            let table = table.trim_end_matches(']');
            names.extend(table.split_once("dependencies.").map(|(_, name)| name));
            in_table = is_about_packages(table) && !table.contains("dependencies.");
            continue;
        }
        let setting = line.split_once('=').filter(|_| !line.starts_with(['"', '\'']));
        let (key, value) = setting.map_or(("", line), |(key, value)| (key.trim(), value.trim()));
        if !key.is_empty() {
            in_list = value.starts_with('[') && (in_table || is_about_packages(key));
        }
        let renamed = value.split_once("package").and_then(|(_, rest)| rest.split('"').nth(1));
        if has_lists && in_list {
            names.extend(value.split('"').skip(1).step_by(2).map(requirement));
        } else if in_table
            && (is_version(value.trim_start_matches('"')) && value.starts_with('"') || value.contains("version"))
        {
            names.push(renamed.unwrap_or(key));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::declared;

    #[test]
    fn each_manifest_gives_its_packages() {
        for (path, text, expected) in [
            ("package.json", r#"{"version": "1.0.0", "name": "a", "b": "^2", "c": "npm:@s/d@1"}"#, "b @s/d"),
            ("package.json", "devDependencies.e=latest", "e"),
            ("requirements.txt", "# a\r\n-r b.txt\r\nc[x]>=1\r\nd\r\n", "c d"),
            ("pyproject.toml", "[project]\nkeywords = [\"a\"]\ndependencies = [\n \"b>=1\",\n \"c\",\n]", "b c"),
            ("pyproject.toml", "    \"d==2\",", "d"),
            ("Cargo.toml", "[package]\nrust-version = \"1\"\n[dependencies]\na = \"1\"\nb = { path = \"b\" }", "a"),
            ("Cargo.toml", "c = { package = \"d\", version = \"1\" }\n[dependencies.e]\nversion = \"1\"", "d e"),
            ("/.github/workflows/a.yml", "- uses: a/b@v1\n- uses: ./c", "a/b"),
            ("Gemfile", "gem 'a', '~> 1'", "a"),
            ("go.mod", "module example.org/m\nrequire example.org/a v1.0.0", "example.org/a"),
        ] {
            assert_eq!(declared(path, text).join(" "), expected, "{text}");
        }
    }
}
