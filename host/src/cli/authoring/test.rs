//! `hookrein test`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, bail, ensure};

use super::{source_named, typed, warn};
use crate::authoring::cases::{CasesFile, Runner, Trial};
use crate::authoring::entries::is_built_in;
use crate::authoring::{COMPONENT_FILE, ComponentInfo, Template};
use crate::base::dirs::Dirs;
use crate::base::platform::RealPath;
use crate::base::text;
use crate::cli::output;
use crate::deploy::BundleVersion;

const PASSED: Style = AnsiColor::Green.on_default();
const FAILED: Style = AnsiColor::Red.on_default().bold();

#[derive(clap::Args)]
pub struct Test {
    /// A folder with cases.toml and policy.wasm, a bundle or its folder, or a cases file
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A .wasm file, a built-in's name, or a bundle or its folder, in place of the folder's policy.wasm
    #[arg(long, value_name = "X")]
    policy: Option<String>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Show findings and prints for cases that pass, too
    #[arg(long, short)]
    verbose: bool,
}

/// The cases that are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Failures,
    All,
    /// Each with its findings and prints.
    Verbose,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let (runner, file) = self.subject(Dirs::from_env())?;
        let shown = if self.verbose { Shown::Verbose } else { Shown::All };
        Ok(if run_cases(runner, &file, self.only.as_deref(), shown)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn subject(&self, dirs: Dirs) -> Result<(Runner, CasesFile)> {
        let named = self.dir.to_string_lossy();
        // A policy's own folder may hold a bundle.toml too.
        let holds_bundle =
            |path: &Path| BundleVersion::is_named_by(&path.to_string_lossy()) && !path.join(COMPONENT_FILE).exists();
        let is_bundle = holds_bundle(&self.dir);
        let own_cases = |version: &BundleVersion| {
            CasesFile::of(
                version.cases.clone().with_context(|| format!("the bundle {} has no cases", version.header.name))?,
            )
        };
        let path = if self.dir.is_file() { self.dir.clone() } else { self.dir.join("cases.toml") };
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let cases = || if is_bundle { own_cases(&BundleVersion::open(&named)?) } else { CasesFile::read(&path) };
        let source = match &self.policy {
            Some(source) => source.clone(),
            None if is_bundle => named.to_string(),
            None if holds_bundle(folder) => folder.to_string_lossy().into(),
            None => cases().and_then(|_| policy_in(folder))?,
        };
        // What cannot run at all is one error, not a failure of each case.
        if !BundleVersion::is_named_by(&source) {
            let file = cases()?;
            ComponentInfo::of(&source_named(&source), &dirs)?;
            return Ok((Runner::new(dirs, source), file));
        }
        let version = BundleVersion::open(&source)?;
        version.chain(&dirs)?;
        let has_no_other = source == named || (named == "." && !path.exists());
        let file = if has_no_other { own_cases(&version) } else { cases() }?;
        Ok((Runner::of_bundle(dirs, version), file))
    }
}

/// Whether all of them passed. `only` is part of the names of those to run.
pub fn run_cases(mut runner: Runner, file: &CasesFile, only: Option<&str>, shown: Shown) -> Result<bool> {
    let (mut out, mut passed, mut failed) = (anstream::stdout(), 0, 0);
    let mut warned = BTreeSet::new();
    for index in 0..file.count() {
        let name = file.case(index, &[])?.name;
        if only.is_some_and(|part| !name.contains(part)) {
            continue;
        }
        let trial = runner.run(file, index)?;
        runner.warnings().into_iter().filter(|warning| warned.insert(warning.clone())).for_each(warn);
        let (style, word, count) =
            if trial.passed() { (PASSED, "ok  ", &mut passed) } else { (FAILED, "FAIL", &mut failed) };
        *count += 1;
        if shown == Shown::Failures && trial.passed() {
            continue;
        }
        let is_explained = shown == Shown::Verbose || !trial.passed();
        let written = writeln!(out, "{style}{word}{style:#}  {}", text::one_line(&name))
            .and_then(|()| if is_explained { explain(&mut out, &trial) } else { Ok(()) });
        // The exit status must tell of every case, even when nobody reads on.
        written.or_else(ignore_closed_pipe)?;
    }
    ensure!(passed + failed > 0, "no case has `{}` in its name", only.unwrap_or_default());
    let gap = if shown == Shown::Failures && failed == 0 { "" } else { "\n" };
    writeln!(out, "{gap}{passed} passed, {failed} failed").or_else(ignore_closed_pipe)?;
    Ok(failed == 0)
}

fn ignore_closed_pipe(error: std::io::Error) -> std::io::Result<()> {
    if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// The folder's component, or the built-in whose sources the folder holds.
fn policy_in(folder: &Path) -> Result<String> {
    let component = folder.join(COMPONENT_FILE);
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if let Some(built) = modified(&component) {
        if Template::of(folder).is_ok_and(|template| modified(&folder.join(template.source())) > Some(built)) {
            warn(format!("the source is newer than {COMPONENT_FILE}; run `hookrein build {}`", typed(folder)));
        }
        return Ok(std::path::absolute(component)?.display().to_string());
    }
    let name = folder.real_path()?.file_name().unwrap_or_default().display().to_string();
    // A scaffold has its own copy of the contract, whatever it is named.
    if !is_built_in(&name) || folder.join("wit").exists() {
        bail!("there is no {}; run `hookrein build {}` first", component.display(), typed(folder));
    }
    Ok(name)
}

fn explain(out: &mut impl Write, Trial { case, outcome }: &Trial) -> std::io::Result<()> {
    let mut detail = |label: &str, text: &str| {
        text.lines().try_for_each(|line| output::paragraph(out, &format!("      {label:<10}"), line))
    };
    let mut expected = case.expect.to_string();
    expected.extend(case.rule.iter().map(|rule| format!(" by {rule}")));
    expected.extend(case.message.iter().map(|part| format!(", saying \"{part}\"")));
    expected.extend(case.fault.iter().map(|part| format!(", and a fault saying \"{part}\"")));
    detail("at", &case.written_at)?;
    detail("expected", &expected)?;
    if outcome.findings.is_empty() {
        detail("actual", "none")?;
    }
    for finding in &outcome.findings {
        detail("actual", &format!("{} by {}: {}", finding.level, finding.rule, finding.message))?;
    }
    outcome.faults.iter().try_for_each(|fault| detail("fault", &fault.message))?;
    outcome.output.iter().try_for_each(|(_, printed)| detail("printed", printed))
}
