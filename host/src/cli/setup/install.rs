//! `install` and `uninstall`. Every file is read and checked before any is written.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::receipt::Receipt;
use super::registration::Registration;
use super::{Options, hook_command, is_present, shown};
use crate::cli::output::paragraph;
use crate::client::setup::Scope;
use crate::client::{CLIENTS, Client};
use crate::dirs::{self, Dirs};
use crate::{chain, disk, text};

/// Symlinks followed to a settings file that does not exist yet.
const LINK_LIMIT: usize = 40;

pub fn install(options: &Options) -> anyhow::Result<ExitCode> {
    let (dirs, root, mut out) = (Dirs::from_env(), dirs::current_project()?, anstream::stdout().lock());
    let mut plans = Vec::new();
    for file in files(options, &dirs, &root, |client| is_present(client, &dirs.home))? {
        let command = hook_command::for_client(file.client, options.command.as_deref())?;
        let text = file.with(&command)?;
        let made_folder = file.receipt.made_folder || file.path.parent().is_some_and(|folder| !folder.exists());
        let receipt =
            Receipt { digest: disk::sha256(text.as_bytes()), without: file.without(&command)?, command, made_folder };
        plans.push((file, text, receipt));
    }
    if !options.dry_run {
        prepare(options.scope(), &dirs, &root)?;
    }
    for (file, text, receipt) in &plans {
        let changed = file.text.as_ref() != Some(text);
        let verb = match (changed, options.dry_run) {
            (false, _) => "already registered in",
            (true, true) => "would register in",
            (true, false) => "registered in",
        };
        if changed && !options.dry_run {
            write(file, Some(text))?;
            if let Err(error) = receipt.save(&file.receipt_place) {
                warn(&format!("cannot keep a receipt, so `uninstall` may leave the layout changed: {error}"))?;
            }
        }
        report(&mut out, file, verb, options.dry_run.then_some(text), &dirs)?;
        for note in notes(file, &receipt.command)? {
            paragraph(&mut out, "  ", &note)?;
        }
    }
    if !options.dry_run {
        writeln!(out, "Check it with `hookrein doctor`.")?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(options: &Options) -> anyhow::Result<ExitCode> {
    let (dirs, root, mut out) = (Dirs::from_env(), dirs::current_project()?, anstream::stdout().lock());
    let mut plans = Vec::new();
    for file in files(options, &dirs, &root, |_| true)? {
        let text = file.without(&hook_command::for_client(file.client, options.command.as_deref())?)?;
        plans.push((file, text));
    }
    for (file, text) in plans {
        let changed = file.text != text;
        if changed && !options.dry_run {
            write(&file, text.as_ref())?;
            // What is left of either does no harm.
            _ = fs::remove_file(&file.receipt_place);
            _ = file.path.parent().filter(|_| file.receipt.made_folder).map(fs::remove_dir);
        }
        let verb = match (changed, options.dry_run) {
            (false, _) => "not registered in",
            (true, true) => "would remove from",
            (true, false) => "removed from",
        };
        report(&mut out, &file, verb, options.dry_run.then_some(&text.unwrap_or_default()), &dirs)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The files that the options name. With no client named, those of the clients that are `wanted`.
fn files(
    options: &Options,
    dirs: &Dirs,
    root: &Path,
    wanted: impl Fn(&dyn Client) -> bool,
) -> anyhow::Result<Vec<Registration>> {
    let (scope, path) = (options.scope(), options.path.as_deref().map(std::path::absolute).transpose()?);
    let is_chosen = |client: &&dyn Client| match options.client.as_slice() {
        [] => path
            .as_deref()
            .map_or_else(|| wanted(*client), |path| owner_of(path, &dirs.home, root) == Some(client.name())),
        named => named.iter().any(|named| named.name() == client.name()),
    };
    let clients: Vec<_> = CLIENTS.iter().copied().filter(is_chosen).collect();
    let names = CLIENTS.iter().map(|client| client.name()).collect::<Vec<_>>().join(", ");
    ensure!(!clients.is_empty(), "no coding agent was found; name one with --client ({names})");
    ensure!(path.is_none() || clients.len() == 1, "--path names one client's file, so it takes one --client");
    let read = |client: &'static dyn Client| {
        let file = path.clone().or_else(|| client.setup().file(scope, &dirs.home, root));
        Registration::read(
            client,
            scope,
            file.with_context(|| format!("{} has no {scope} settings", client.name()))?,
            dirs,
        )
    };
    clients.into_iter().map(read).collect()
}

/// The client that keeps its settings in a folder of that name, else the default.
fn owner_of(path: &Path, home: &Path, root: &Path) -> Option<&'static str> {
    let folder = |file: &Path| file.parent().and_then(Path::file_name).map(ToOwned::to_owned);
    let uses =
        |client: &&&dyn Client| (client.setup().files)(home, root).iter().any(|(_, own)| folder(own) == folder(path));
    CLIENTS.iter().find(uses).or(CLIENTS.first()).map(|client| client.name())
}

/// Compiles the policies now, so that the agent's first call does not wait for that.
fn prepare(scope: Scope, dirs: &Dirs, root: &Path) -> anyhow::Result<()> {
    if scope == Scope::Managed {
        return crate::managed::prepare_store();
    }
    if let Err(error) = chain::warm(dirs, root) {
        warn(&format!("{error:#}"))?;
    }
    Ok(())
}

/// Replaces the file, or removes it, unless another program has written it since it was read.
fn write(file: &Registration, text: Option<&String>) -> anyhow::Result<()> {
    let now = super::document::read(&file.path)?;
    ensure!(now == file.text || now.as_ref() == text, "{} changed meanwhile; run this again", file.path.display());
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let real = std::iter::successors(Some(file.path.clone()), follow).take(LINK_LIMIT).last().unwrap_or_default();
    let written = text.map_or_else(|| fs::remove_file(&real), |text| disk::save(&real, text.as_bytes()));
    written.with_context(|| format!("cannot write {}", file.path.display()))
}

fn report(
    out: &mut impl Write,
    file: &Registration,
    verb: &str,
    preview: Option<&String>,
    dirs: &Dirs,
) -> anyhow::Result<()> {
    writeln!(out, "{}: {verb} {}", file.client.setup().title, shown(&file.path, &dirs.home))?;
    if let Some(text) = preview {
        let difference = similar::TextDiff::from_lines(file.text.as_deref().unwrap_or_default(), text.as_str());
        write!(out, "{}", text::printable(&difference.unified_diff().to_string()))?;
    }
    Ok(())
}

/// What the person must still do or know.
fn notes(file: &Registration, command: &str) -> anyhow::Result<Vec<String>> {
    let (setup, mut notes) = (file.client.setup(), Vec::new());
    if !setup.reads_comments && file.document()?.syntax.has_json_comments() {
        notes.push(format!("Take the comments out of this file: {} does not read it with them.", setup.title));
    }
    let binary = hook_command::binary_of(command).map(PathBuf::from).filter(|binary| binary.is_absolute());
    match (file.scope, binary) {
        (Scope::Project, Some(_)) => {
            notes.push("The file names this machine's binary. To share it, add `--command hookrein`.".into());
        }
        (Scope::Managed, Some(binary)) if !is_roots_alone(&binary) => {
            notes.push(format!(
                "Users could replace {}, or cannot run it. Install from /usr/local/bin.",
                binary.display()
            ));
        }
        _ => {}
    }
    notes.extend((file.scope != Scope::Managed).then(|| setup.next_step.into()));
    Ok(notes)
}

/// Whether everyone can run the binary, and only root can change it or a folder above it.
fn is_roots_alone(binary: &Path) -> bool {
    let is_sound = |path: &Path| path.metadata().is_ok_and(|file| file.uid() == 0 && file.mode() & 0o023 == 0o001);
    binary.canonicalize().is_ok_and(|real| real.ancestors().chain(binary.ancestors()).all(is_sound))
}

fn warn(words: &str) -> std::io::Result<()> {
    paragraph(&mut anstream::stderr(), "warning: ", words)
}
