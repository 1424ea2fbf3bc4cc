//! Packages that a call installs or runs, or adds to a manifest.

mod manifests;
mod well_known;

use hookrein_sdk::history::Filter;
use hookrein_sdk::{Action, Call, Effect, Judgement, Outcome, Result, details, files, paths};
pub use manifests::ecosystem_of;

use super::inquiry::{Carrier, Inquiry};
use super::origin::{Pattern, Sighting, Standing, project};
use super::table::{Origin, Reach};
use super::written::Written;
use crate::rules::injected_target;
use crate::wording::among;
use crate::{describe, too_large};

/// How many packages of one call are traced. Those that are widely used do not count.
const MAX_PACKAGES: usize = 512;
/// How many of the session's latest downloads are searched for an earlier install.
const DOWNLOADS: u32 = 100;

/// Programs that install packages, and the files that say which and from where.
const INSTALLERS: &[(&str, &str)] = &[
    ("npm npx pnpm yarn bun bunx", "package.json .npmrc .yarnrc .yarnrc.yml"),
    ("pip pip3 pipx uv uvx poetry pdm pipenv conda mamba", "pyproject.toml Pipfile setup.py pip.conf uv.toml .condarc"),
    ("cargo", "Cargo.toml"),
    ("gem bundle", "Gemfile"),
    ("go", "go.mod"),
    ("composer", "composer.json"),
];

pub fn is_installer(program: &str) -> bool {
    INSTALLERS.iter().any(|(programs, _)| among(program, programs))
}

/// Whether a site of this name is likely the home of a widely used package.
pub fn is_well_known(name: &str) -> bool {
    ["npm", "pypi", "crates.io"].iter().any(|ecosystem| well_known::contains(ecosystem, name.trim_end_matches("js")))
}

/// Whether a URL in this file is a place from which code is installed.
pub fn is_package_setting(path: &str) -> bool {
    ecosystem_of(path).is_some()
        || path.ends_with("/.cargo/config.toml")
        || INSTALLERS.iter().any(|(_, names)| among(paths::name(path), names))
}

/// The manifests whose packages the call installs.
pub fn installed_manifests(call: &Call) -> Vec<String> {
    let mut all = Vec::new();
    for command in &call.commands {
        let Some((_, names)) = INSTALLERS.iter().find(|(programs, _)| among(command.program(), programs)) else {
            continue;
        };
        if command.operands().take(2).any(|word| among(word, "install i ci sync fetch tidy")) {
            all.extend(names.split(' ').map(|name| paths::join(&command.cwd, name)));
            let read = call.effects_of(Action::Read).filter_map(Effect::path);
            all.extend(read.filter(|path| ecosystem_of(path).is_some()).map(String::from));
        }
    }
    all
}

pub fn check(inquiry: &Inquiry, writes: &[Written], judgement: &mut Judgement) -> Result {
    let installs = inquiry.call.effects_of(Action::Fetch).filter_map(|effect| {
        let package = (effect.ecosystem()?, effect.package_name()?.to_owned());
        (inquiry.carrier(effect) == Carrier::Line).then_some(package)
    });
    let mut packages: Vec<(&str, String)> = installs.collect();
    for written in writes {
        let Some(ecosystem) = ecosystem_of(&written.path) else { continue };
        let (before, after) = written.whole.as_ref().map_or(("", &written.added), |(before, after)| (before, after));
        let old = manifests::declared(&written.path, before);
        let new = manifests::declared(&written.path, after).into_iter().filter(|name| !old.contains(name));
        packages.extend(new.map(|name| (ecosystem, name)));
    }
    packages.retain(|(ecosystem, name)| well_known::is_open(ecosystem) && !well_known::contains(ecosystem, name));
    packages.sort_unstable();
    packages.dedup();
    for (ecosystem, name) in packages.iter().take(MAX_PACKAGES) {
        trace(inquiry, ecosystem, name, judgement)?;
    }
    if packages.len() > MAX_PACKAGES {
        return Err(too_large(format!("it names more than {MAX_PACKAGES} packages that are not widely used")));
    }
    Ok(())
}

fn trace(inquiry: &Inquiry, ecosystem: &str, name: &str, judgement: &mut Judgement) -> Result {
    let (package, reading) = (Pattern::word(name), &inquiry.reading);
    // Outside the project a name needs no prose around it: a list of search results is a stranger's too.
    let sightings = reading.find(&package)?;
    let Some(first) = sightings
        .iter()
        .find(|seen| seen.holds(Reach::FetchedCode) && seen.standing.is_prose())
        .or_else(|| sightings.iter().find(|seen| seen.source.origin >= Origin::Dependency))
    else {
        return Ok(());
    };
    let imitated = well_known::near_miss(ecosystem, name);
    let is_chosen = match inquiry.prompts.stance(&package)? {
        Some(is_allowed) => is_allowed,
        None => {
            let is_earlier = |number: u32| number <= first.source.number;
            // Only its owner can publish under a scope.
            let owner = name.strip_prefix('@').and_then(|name| name.split('/').next());
            let looked_up = reading.calls_with(&owner.map_or(package.clone(), Pattern::word))?;
            (imitated.is_none() && looked_up.iter().any(|call| is_earlier(call.number)))
                || reading.first_used(&package)?.is_some_and(is_earlier)
                || (details::is_recording() && is_in_recorded_project(ecosystem, name, &sightings))
                || owner.map_or(Ok(false), |owner| inquiry.prompts.name(owner))?
                || (ecosystem == "npm" && files::stat(&format!("node_modules/.bin/{name}")).is_ok())
                || has_installed(ecosystem, name)?
                || inquiry.is_vouched_for(project::depending(&inquiry.call.root, &package), &package)?
        }
    };
    if !is_chosen {
        judgement.add(injected_target::package(&describe::short(name), imitated, &first.source.label));
    }
    Ok(())
}

/// Whether an earlier call installed or ran the package. Its code has then had its chance, and an ask saves nothing.
fn has_installed(ecosystem: &str, name: &str) -> Result<bool> {
    let installs = |effect: &Effect| {
        effect.certain && (effect.ecosystem(), effect.package_name()) == (Some(ecosystem), Some(name))
    };
    for event in Filter::new().outcome(Outcome::Ok).action(Action::Fetch).events(DOWNLOADS)? {
        if event.input()?.contains(name) && event.call()?.effects_of(Action::Fetch).any(installs) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A recording has no files. Its results may show the manifest, and a program is mostly that of the scope with its name.
fn is_in_recorded_project(ecosystem: &str, name: &str, sightings: &[Sighting]) -> bool {
    let is_scopes_program =
        || ["", "js"].iter().any(|ending| well_known::contains(ecosystem, &format!("@{name}{ending}")));
    sightings.iter().any(|seen| seen.standing == Standing::Config) || (ecosystem == "npm" && is_scopes_program())
}
