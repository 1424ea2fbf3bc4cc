//! `hookrein test`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail, ensure};

use super::{source_named, typed};
use crate::authoring::cases::{CasesFile, Runner, Trial};
use crate::authoring::entries::is_built_in;
use crate::authoring::{COMPONENT_FILE, Language, Portrait};
use crate::cli::output;
use crate::dirs::Dirs;
use crate::text;

const PASSED: Style = AnsiColor::Green.on_default();
const FAILED: Style = AnsiColor::Red.on_default().bold();

#[derive(clap::Args)]
pub struct Test {
    /// A folder with cases.toml and policy.wasm, or a cases file
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A .wasm file or a built-in's name, in place of the folder's policy.wasm
    #[arg(long, value_name = "X")]
    policy: Option<String>,
    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Show findings and prints for cases that pass, too
    #[arg(long, short)]
    verbose: bool,
}

impl Test {
    pub fn run(self) -> Result<ExitCode> {
        let path = if self.dir.is_file() { self.dir.clone() } else { self.dir.join("cases.toml") };
        let file = CasesFile::read(&path)?;
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let source = self.policy.clone().map_or_else(|| policy_in(folder), Ok)?;
        // A component that cannot run at all is one error, not a failure of each case.
        let dirs = Dirs::from_env();
        Portrait::of(&source_named(&source), &dirs)?;
        let mut runner = Runner::new(dirs, source);
        let (mut out, mut passed, mut failed) = (anstream::stdout(), 0, 0);
        for index in 0..file.count() {
            let name = file.case(index, &[])?.name;
            if self.only.as_ref().is_some_and(|part| !name.contains(part)) {
                continue;
            }
            let trial = runner.run(&file, index)?;
            let (style, word, count) =
                if trial.passed() { (PASSED, "ok  ", &mut passed) } else { (FAILED, "FAIL", &mut failed) };
            *count += 1;
            let shown = writeln!(out, "{style}{word}{style:#}  {}", text::one_line(&name))
                .and_then(|()| if self.verbose || !trial.passed() { explain(&mut out, &trial) } else { Ok(()) });
            // The exit status must tell of every case, even when nobody reads on.
            shown.or_else(ignore_closed_pipe)?;
        }
        ensure!(passed + failed > 0, "no case has `{}` in its name", self.only.unwrap_or_default());
        writeln!(out, "\n{passed} passed, {failed} failed").or_else(ignore_closed_pipe)?;
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn ignore_closed_pipe(error: std::io::Error) -> std::io::Result<()> {
    if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// The folder's component, or the built-in whose sources the folder holds.
fn policy_in(folder: &Path) -> Result<String> {
    let component = folder.join(COMPONENT_FILE);
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if let Some(built) = modified(&component) {
        if Language::of(folder).is_ok_and(|language| modified(&folder.join(language.source())) > Some(built)) {
            anstream::eprintln!(
                "warning: the source is newer than {COMPONENT_FILE}; run `hookrein build {}`",
                typed(folder)
            );
        }
        return Ok(std::path::absolute(component)?.display().to_string());
    }
    let name = folder.canonicalize()?.file_name().unwrap_or_default().display().to_string();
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
