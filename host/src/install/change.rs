//! `install` and `uninstall`. Every file is read and checked before any is written.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::binary::Binary;
use super::receipt::Receipt;
use super::settings_file::SettingsFile;
use super::{editor, hook_command, is_present};
use crate::base::dirs::Dirs;
use crate::base::disk;
use crate::base::platform::{MetadataExt, RealPath};
use crate::chain;
use crate::client::registration::InstallScope;
use crate::client::{CLIENTS, Client};

/// Symlinks followed to a settings file that does not exist yet.
const LINK_LIMIT: usize = 40;

pub(crate) struct InstallOptions {
    /// Empty to let the command choose.
    pub clients: Vec<&'static dyn Client>,
    pub scope: InstallScope,
    /// The file to use in place of the scope's own.
    pub path: Option<PathBuf>,
    /// The shell line to register in place of this binary.
    pub command: Option<String>,
    pub dry_run: bool,
}

#[derive(Default)]
pub(crate) struct InstallReport {
    pub files: Vec<FileReport>,
    pub warnings: Vec<String>,
    /// What went wrong, though those in `files` were written.
    pub failure: Option<anyhow::Error>,
}

pub(crate) struct FileReport {
    /// The client's name in a sentence.
    pub title: &'static str,
    pub path: PathBuf,
    /// None where there is no file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What the person must still do or know.
    pub notes: Vec<String>,
}

impl FileReport {
    fn of(file: &SettingsFile, after: Option<String>, notes: Vec<String>) -> Self {
        let title = file.client.registration().title;
        Self { title, path: file.path.clone(), before: file.text.clone(), after, notes }
    }

    pub fn is_changed(&self) -> bool {
        self.before != self.after
    }
}

pub(crate) fn install(options: &InstallOptions, dirs: &Dirs, root: &Path) -> anyhow::Result<InstallReport> {
    let (mut plans, mut report) = (Vec::new(), InstallReport::default());
    let files = files(options, dirs, root, |client| is_present(client, &dirs.home))?;
    let binary = Binary::find(options.scope, dirs)?;
    let is_left_out = |client: &&&dyn Client| {
        options.clients.is_empty()
            && options.path.is_none()
            && is_present(**client, &dirs.home)
            && client.registration().file(options.scope, &dirs.home, root).is_none()
    };
    let left_out = CLIENTS.iter().filter(is_left_out).map(|client| client.registration().title);
    report
        .warnings
        .extend(left_out.map(|title| format!("{title} has no {} settings, so it is left out", options.scope)));
    let mut copy_note = if options.dry_run || options.command.is_some() { None } else { binary.put_in_place()? };
    for file in files {
        let command = hook_command::for_client(file.client, options.command.as_deref(), &binary.path)?;
        let (text, mut notes) = (file.with(&command)?, notes(&file, &command)?);
        notes.extend(copy_note.take());
        let missing = file.path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
        let made = missing.max(file.receipt.made_folders(&file.path).count());
        let (made_folder, made_above) = (made > 0, made.saturating_sub(1));
        let receipt = Receipt {
            digest: disk::sha256(text.as_bytes()),
            without: file.without(&command)?,
            command,
            made_folder,
            made_above,
        };
        plans.push((FileReport::of(&file, Some(text), notes), file, receipt));
    }
    if !options.dry_run {
        match compile_policies(options.scope, dirs, root) {
            // A laptop that is set up offline would otherwise stay unguarded after its first update too.
            Err(error) if error.is::<crate::deploy::UnfetchedBundle>() => report.failure = Some(error),
            compiled => report.warnings.extend(compiled?),
        }
    }
    for (change, file, receipt) in plans {
        if change.is_changed() && !options.dry_run {
            if let Err(error) = write(&file, change.after.as_ref()) {
                return Ok(InstallReport { failure: Some(error), ..report });
            }
            let unsaved =
                |error| format!("cannot keep a receipt, so `uninstall` may leave the layout changed: {error}");
            report.warnings.extend(receipt.save(&file.receipt_place).err().map(unsaved));
        }
        report.files.push(change);
    }
    Ok(report)
}

pub(crate) fn uninstall(options: &InstallOptions, dirs: &Dirs, root: &Path) -> anyhow::Result<InstallReport> {
    let (mut plans, mut report) = (Vec::new(), InstallReport::default());
    let binary = Binary::find(options.scope, dirs)?;
    for file in files(options, dirs, root, |_| true)? {
        let text = file.without(&hook_command::for_client(file.client, options.command.as_deref(), &binary.path)?)?;
        plans.push((FileReport::of(&file, text, Vec::new()), file));
    }
    for (change, file) in plans {
        if change.is_changed() && !options.dry_run {
            if let Err(error) = write(&file, change.after.as_ref()) {
                return Ok(InstallReport { failure: Some(error), ..report });
            }
            // What is left of either does no harm.
            _ = fs::remove_file(&file.receipt_place);
            _ = file.receipt.made_folders(&file.path).try_for_each(fs::remove_dir);
        }
        report.files.push(change);
    }
    Ok(report)
}

/// The files that the options name. With no client named, those of the clients that are `wanted`.
fn files(
    options: &InstallOptions,
    dirs: &Dirs,
    root: &Path,
    wanted: impl Fn(&dyn Client) -> bool,
) -> anyhow::Result<Vec<SettingsFile>> {
    let (scope, path) = (options.scope, options.path.as_deref().map(std::path::absolute).transpose()?);
    let own_file = |client: &dyn Client| {
        let usual = client.registration().file(scope, &dirs.home, root)?;
        Some((client.registration().substitute)(&usual).unwrap_or(usual))
    };
    let is_chosen = |client: &&dyn Client| match options.clients.as_slice() {
        [] => path.as_deref().map_or_else(
            || wanted(*client) && own_file(*client).is_some(),
            |path| owner_of(path, &dirs.home, root) == Some(client.name()),
        ),
        named => named.iter().any(|named| named.name() == client.name()),
    };
    let clients: Vec<_> = CLIENTS.iter().copied().filter(is_chosen).collect();
    let names = CLIENTS.iter().map(|client| client.name()).collect::<Vec<_>>().join(", ");
    ensure!(!clients.is_empty(), "no coding agent was found; name one with --client ({names})");
    ensure!(path.is_none() || clients.len() == 1, "--path names one client's file, so it takes one --client");
    let read = |client: &'static dyn Client| {
        let file = path.clone().or_else(|| own_file(client));
        SettingsFile::read(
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
    // A file that is hookrein's alone lies in a folder with a common name, such as `hooks`.
    let is_like = |own: &Path| {
        let is_hookreins = own.file_name().is_some_and(|name| name.to_string_lossy().starts_with("hookrein"));
        folder(own) == folder(path) && (!is_hookreins || own.file_name() == path.file_name())
    };
    let uses = |client: &&&dyn Client| (client.registration().files)(home, root).iter().any(|(_, own)| is_like(own));
    CLIENTS.iter().find(uses).or(CLIENTS.first()).map(|client| client.name())
}

/// Spares the agent's first call the wait. A failure is only a warning, unless the hook is to be managed.
fn compile_policies(scope: InstallScope, dirs: &Dirs, root: &Path) -> anyhow::Result<Option<String>> {
    if scope == InstallScope::Managed {
        return crate::deploy::prepare_store().map(|()| None);
    }
    Ok(chain::warm(dirs, root).err().map(|error| format!("{error:#}")))
}

/// Replaces the file, or removes it, unless another program has written it since it was read.
fn write(file: &SettingsFile, text: Option<&String>) -> anyhow::Result<()> {
    let now = editor::read(&file.path)?;
    ensure!(now == file.text || now.as_ref() == text, "{} changed meanwhile; run this again", file.path.display());
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let real = std::iter::successors(Some(file.path.clone()), follow).take(LINK_LIMIT).last().unwrap_or_default();
    let written = text.map_or_else(|| fs::remove_file(&real), |text| disk::save(&real, text.as_bytes()));
    written.with_context(|| format!("cannot write {}", file.path.display()))
}

fn notes(file: &SettingsFile, command: &str) -> anyhow::Result<Vec<String>> {
    let (registration, mut notes) = (file.client.registration(), Vec::new());
    if file.is_ignored_for_comments(&file.draft()?) {
        notes.push(format!("Take the comments out of this file: {} does not read it with them.", registration.title));
    }
    let binary = hook_command::binary_of(command).map(PathBuf::from).filter(|binary| binary.is_absolute());
    match (file.scope, binary) {
        (InstallScope::Project, Some(_)) => {
            notes.push("The file names this machine's binary. To share it, add `--command hookrein`.".into());
        }
        (InstallScope::Managed, Some(binary)) if !is_roots_alone(&binary) => {
            notes.push(format!(
                "Users could replace {}, or cannot run it. Install from /usr/local/bin.",
                binary.display()
            ));
        }
        _ => {}
    }
    let is_managed = file.scope == InstallScope::Managed;
    notes.extend(if is_managed { registration.managed_caveat } else { Some(registration.next_step) }.map(String::from));
    Ok(notes)
}

/// Whether everyone can run the binary, and only root can change it or a folder above it.
fn is_roots_alone(binary: &Path) -> bool {
    let is_sound = |path: &Path| path.metadata().is_ok_and(|file| file.uid() == 0 && file.mode() & 0o023 == 0o001);
    binary.real_path().is_ok_and(|real| real.ancestors().chain(binary.ancestors()).all(is_sound))
}
