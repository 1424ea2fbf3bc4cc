//! Scripts of `package.json` that are chosen by a pattern, or that lie in other packages of a workspace.

use serde_json::Value as Json;

use super::{LOAD, find_file, scripts, text_of};
use crate::base::paths;
use crate::shell::state::glob;
use crate::shell::state::scope::CWD;
use crate::shell::table::Run;
use crate::shell::value::{Value, folder_name};

/// Packages of a workspace that are looked at.
const PACKAGES: usize = 64;

fn manifest(run: &mut Run, path: &str) -> Option<Json> {
    scripts::parse(path, &text_of(run.shell, path)?)
}

/// The globs for the folders of a workspace's packages, from the top.
fn package_globs(run: &mut Run) -> Option<Vec<String>> {
    let (file, globs): (_, Vec<String>) = match find_file(run.shell, "pnpm-workspace.yaml", true) {
        Some(file) => {
            let document = super::taskfile::parse(&text_of(run.shell, &file)?)?;
            let listed = super::taskfile::member(&document, "packages").as_vec()?;
            (file, listed.iter().filter_map(|glob| glob.as_str().map(Into::into)).collect())
        }
        None => {
            let file = find_file(run.shell, "package.json", true)?;
            let listed = manifest(run, &file)?.get_mut("workspaces")?.take();
            let listed = listed.get("packages").unwrap_or(&listed).as_array()?;
            (file, listed.iter().filter_map(|glob| glob.as_str().map(Into::into)).collect())
        }
    };
    let from_top = |glob: &String| paths::join(folder_name(&file), &glob.replace("**", "*").replace('\0', ""));
    Some(globs.iter().filter(|glob| !glob.starts_with('!')).take(PACKAGES).map(from_top).collect())
}

/// Runs `npm run` with these words in each package whose name or folder fits a filter. No filter means all.
pub fn run_in_packages(run: &mut Run, filters: &[Value], words: &[Value]) {
    let globs = package_globs(run).unwrap_or_default();
    let manifests = globs.iter().map(|glob| format!("{glob}/package.json"));
    let manifests: Vec<_> = manifests.flat_map(|pattern| run.shell.glob(Value::new(&pattern), &pattern)).collect();
    let mut is_partial = manifests.is_empty() || manifests.len() > PACKAGES;
    for path in manifests.iter().take(PACKAGES) {
        let Some(package) = manifest(run, &path.text) else { continue };
        let (folder, name) =
            (paths::normalise(folder_name(&path.text)), package.get("name").and_then(Json::as_str).unwrap_or_default());
        let fits = |filter: &Value| {
            let filter = filter.text.trim_start_matches("...").trim_end_matches("...");
            [name, paths::name(name)].iter().any(|name| glob::matches(filter, name))
                || glob::matches(&run.shell.logical(filter), &folder)
        };
        let has_script = words
            .first()
            .is_some_and(|script| package.get("scripts").is_some_and(|scripts| scripts.get(&script.text).is_some()));
        is_partial |= run.shell.recorder.load() >= LOAD;
        if has_script && (filters.is_empty() || filters.iter().any(fits)) && run.shell.recorder.load() < LOAD {
            npm_run(run, &folder, words);
        }
    }
    if is_partial && run.shell.sees_disk() {
        run.opaque("program", "not all packages of the workspace are read", &[]);
    }
}

/// `npm-run-all` and its kin, whose operands are patterns for the names of scripts.
pub fn run_all(run: &mut Run) {
    let Some(file) = find_file(run.shell, "package.json", true) else {
        return run.unknown();
    };
    let package = manifest(run, &file).unwrap_or_default();
    for operand in run.args.rest(0) {
        let mut words = operand.text.split_whitespace();
        let (pattern, arguments) = (words.next().unwrap_or_default(), words.map(|word| operand.with(word)));
        let names = package.get("scripts").and_then(Json::as_object).into_iter().flatten().map(|(name, _)| name);
        // One `*` stays within a part of the name.
        let fits = |name: &&String| {
            glob::matches(pattern, name)
                && (pattern.contains("**") || name.split(':').count() == pattern.split(':').count())
        };
        for name in names.filter(fits).take(PACKAGES) {
            npm_run(
                run,
                folder_name(&file),
                &[Value::new(name.replace('\0', ""))].into_iter().chain(arguments.clone()).collect::<Vec<_>>(),
            );
        }
    }
}

fn npm_run(run: &mut Run, folder: &str, words: &[Value]) {
    let mut completion = run.start(|shell| {
        shell.scope.set(CWD, Value::new(folder));
        shell.run(&[&["npm", "run"].map(Value::new), words].concat())
    });
    run.completion.succeeded.append(&mut completion.succeeded);
}
