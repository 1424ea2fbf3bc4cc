//! The policy's settings.

use hookrein_sdk::Glob;

#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    pub disposable: Vec<Glob>,
    pub precious: Vec<Glob>,
    pub disposable_resources: Vec<Glob>,
    pub shared_branches: Vec<Glob>,
}

pub const HELP: &[(&str, &str)] = &[
    ("disposable", "More paths that may be deleted freely, as globs."),
    ("precious", "More paths that get an ask when they are deleted or replaced while no commit holds them, as globs."),
    ("disposable_resources", "Databases, volumes and other resources that may be dropped freely, as globs."),
    ("shared_branches", "More branches that others build on, as globs."),
];
