//! Gives a package's name, version and ecosystem apart.

use crate::model::{Action, Command, TargetKind, attribute};
use crate::shell::Analysis;

/// Each ecosystem, and the programs that install from it.
const ECOSYSTEMS: &[(&str, &str)] = &[
    ("npm", "npm npx pnpm pnpx yarn bun bunx corepack deno"),
    ("pypi", "pip python py uv uvx pipx poetry pdm pipenv hatch rye flit"),
    ("conda", "conda mamba micromamba pixi"),
    ("crates.io", "cargo"),
    ("go", "go"),
    ("rubygems", "gem bundle bundler"),
    ("packagist", "composer"),
    ("nuget", "dotnet nuget"),
    ("apt", "apt apt-get aptitude"),
    ("rpm", "dnf yum zypper"),
    ("homebrew", "brew"),
    ("oci", "docker podman nerdctl"),
];

pub(super) fn describe_packages(Analysis { commands, effects, .. }: &mut Analysis) {
    for effect in effects.iter_mut().filter(|effect| effect.target.kind == TargetKind::Package) {
        let command = effect.command.and_then(|index| commands.get(index as usize));
        let ecosystem = match command.map(ecosystem_of) {
            Some(ecosystem) if effect.action == Action::Fetch || ecosystem == "oci" => ecosystem,
            _ => continue,
        };
        let (name, version) = split(&effect.target.resolved, ecosystem);
        let parts = [(attribute::NAME, name), (attribute::VERSION, version), (attribute::ECOSYSTEM, ecosystem)];
        let known = parts.into_iter().filter(|(_, value)| !value.is_empty());
        effect.attributes.extend(known.map(|(name, value)| (name.into(), value.into())));
    }
}

/// A runner such as `npx` is a wrapper of what it starts. Any other program has an ecosystem of its own name.
fn ecosystem_of(command: &Command) -> &str {
    fn bare(program: &str) -> &str {
        program.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }
    let wrappers = command.attributes.iter().rev().filter(|(name, _)| name == attribute::WRAPPER);
    let mut programs =
        std::iter::once(command.program()).chain(wrappers.filter_map(|(_, words)| words.split(' ').next()));
    let listed = |program| ECOSYSTEMS.iter().find(|(_, programs)| programs.split(' ').any(|own| own == bare(program)));
    programs.find_map(listed).map_or(bare(command.program()), |(ecosystem, _)| ecosystem)
}

fn split<'a>(written: &'a str, ecosystem: &str) -> (&'a str, &'a str) {
    if ecosystem == "oci" {
        let tagged = || written.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
        return written.split_once('@').or_else(tagged).unwrap_or((written, ""));
    }
    // What is installed under an alias is the package after it.
    let written = written.rsplit_once("npm:").or(written.rsplit_once("::")).map_or(written, |(_, real)| real);
    // A scope starts with `@`, and Homebrew has the version in the name.
    let ends_name =
        |(at, c): &(usize, char)| "=<>!~[ ;:".contains(*c) || (*c == '@' && *at > 0 && ecosystem != "homebrew");
    let (name, rest) = written.split_at(written.char_indices().find(ends_name).map_or(written.len(), |(at, _)| at));
    let rest =
        rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(rest, |(_, after_extras)| after_extras);
    (name, rest.split(';').next().unwrap_or_default().trim().trim_start_matches(['@', '=', ':']))
}

#[cfg(test)]
mod tests {
    use crate::effects::understand;
    use crate::model::{Dialect, Environment, Operation, Request, TargetKind};

    #[test]
    fn a_package_has_its_name_version_and_ecosystem_apart() {
        for (line, expected) in [
            ("npm install @scope/kit@^2.1", ["@scope/kit", "^2.1", "npm"]),
            ("pnpm add alias@npm:real@3", ["real", "3", "npm"]),
            ("npx cowsay hello", ["cowsay", "", "npm"]),
            ("python3.12 -m pip install 'httpx[http2]>=0.27,<1'", ["httpx", ">=0.27,<1", "pypi"]),
            ("uv add numpy==2.1.0", ["numpy", "2.1.0", "pypi"]),
            ("cargo add serde@1", ["serde", "1", "crates.io"]),
            ("go get example.org/mod/v2@v2.0.1", ["example.org/mod/v2", "v2.0.1", "go"]),
            ("sudo apt-get install -y jq=1.6-2", ["jq", "1.6-2", "apt"]),
            ("brew install python@3.12", ["python@3.12", "", "homebrew"]),
            ("mamba install conda-forge::gdal=3.9", ["gdal", "3.9", "conda"]),
        ] {
            let operation = Operation::Shell { script: line.into(), dialect: Dialect::Posix };
            let request = Request { operation, cwd: "/work".into(), ..Request::default() };
            let call = understand(&request, &Environment::recorded("/work", "/home/dev"));
            let package = call.effects.iter().find(|effect| effect.target.kind == TargetKind::Package).expect(line);
            assert_eq!(
                ["name", "version", "ecosystem"].map(|name| package.attribute(name).unwrap_or_default()),
                expected
            );
        }
    }
}
