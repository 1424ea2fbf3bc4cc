//! Linux and macOS.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
pub(crate) use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::JoinHandle;
use std::time::Duration;

pub(crate) use cap_std::fs::MetadataExt as FolderMetadataExt;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{AtFlags, FileType, Mode};
use rustix::process::{self, Pid, Resource, Signal};

use super::{IndexStat, NodeKind};

pub(crate) const MANAGED_CONFIG_DIR: &str = "/etc/hookrein";
pub(crate) const MANAGED_STORE_DIR: &str = "/var/lib/hookrein";

/// A path below which nothing can be made.
pub(crate) const NO_HOME: &str = "/dev/null";

/// The config, state and cache folders, unless an XDG variable moves them. `lookup` gives a variable's folder.
pub(crate) fn user_folders(home: &Path, _lookup: impl Fn(&str) -> Option<PathBuf>) -> [PathBuf; 3] {
    [".config/hookrein", ".local/state/hookrein", ".cache/hookrein"].map(|folder| home.join(folder))
}

/// The path with `/` between its parts, and without the system's own marks.
pub(crate) fn plain_path(path: PathBuf) -> PathBuf {
    path
}

/// A path as git and the stores spell it, with `/`.
pub(crate) fn path_bytes(path: &OsStr) -> Cow<'_, [u8]> {
    path.as_bytes().into()
}

pub(crate) fn path_from_bytes(bytes: Cow<'_, [u8]>) -> Cow<'_, Path> {
    match bytes {
        Cow::Borrowed(bytes) => Path::new(OsStr::from_bytes(bytes)).into(),
        Cow::Owned(bytes) => PathBuf::from(OsString::from_vec(bytes)).into(),
    }
}

/// The name under which the file system holds this existing path's last part, where the system can say so directly.
pub(crate) fn stored_name(_path: &Path) -> Option<String> {
    None
}

pub(crate) fn mode_of(permissions: &Permissions) -> u32 {
    permissions.mode()
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// Renames a temporary file over whatever file is at `path`, and keeps its mode.
pub(crate) fn persist(temporary: tempfile::TempPath, path: &Path) -> io::Result<()> {
    Ok(temporary.persist(path)?)
}

pub(crate) fn set_mode_at(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Opens for reading, and does not wait for a FIFO or a device.
pub(crate) fn open_at_once(path: &Path, follows_link: bool) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK | if follows_link { 0 } else { libc::O_NOFOLLOW })
        .open(path)
}

/// The same, for a file in a folder that no path leads out of.
pub(crate) fn open_at_once_in(folder: &cap_std::fs::Dir, path: &Path) -> io::Result<cap_std::fs::File> {
    use cap_std::fs::{OpenOptions, OpenOptionsExt};
    folder.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))
}

pub(crate) fn is_link_loop(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ELOOP)
}

/// Equal for two handles of one file, whatever it has been renamed to.
pub(crate) fn file_id(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// The handle to lock so that others wait their turn at this file or folder, though they can still read and write it.
pub(crate) fn lock_handle(_path: &Path, own: impl FnOnce() -> io::Result<File>) -> io::Result<File> {
    own()
}

/// Makes `link` lead to the file `to`, which is relative to the link's folder. It needs no privilege.
pub(crate) fn point(to: &Path, link: &Path) -> io::Result<()> {
    symlink(to, link)
}

/// Whether what [`point`] made is of no more use.
pub(crate) fn points_nowhere(link: &Path) -> bool {
    !link.exists()
}

/// The free and the total bytes of a folder's disk.
pub(crate) fn disk_space(folder: &Path) -> io::Result<[u64; 2]> {
    let disk = rustix::fs::statvfs(folder)?;
    Ok([disk.f_bavail, disk.f_blocks].map(|blocks| blocks.saturating_mul(disk.f_frsize)))
}

/// A folder in which many files are looked at.
pub(crate) struct StatFolder(File);

impl StatFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    pub fn stat(&self, relative: &[u8]) -> io::Result<IndexStat> {
        let file = rustix::fs::statat(&self.0, relative, AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(IndexStat {
            kind: match FileType::from_raw_mode(file.st_mode) {
                FileType::RegularFile => NodeKind::File,
                FileType::Directory => NodeKind::Folder,
                FileType::Symlink => NodeKind::Symlink,
                _ => NodeKind::Special,
            },
            is_executable: file.st_mode & 0o100 != 0,
            size: file.st_size as u32,
            modified: (file.st_mtime as u32, file.st_mtime_nsec as u32),
            changed: (file.st_ctime as u32, file.st_ctime_nsec as u32),
        })
    }
}

/// As `MetadataExt::uid` gives it for the files that this process makes.
pub(crate) fn user_id() -> u32 {
    process::geteuid().as_raw()
}

/// Whether this process may write the managed folders.
pub(crate) fn is_administrator() -> bool {
    process::geteuid().is_root()
}

/// From now on, every user can read what this process makes, and no other can write it.
pub(crate) fn make_files_public() {
    process::umask(Mode::WGRP | Mode::WOTH);
}

/// Bytes of address space that this process may have, if that is limited.
pub(crate) fn address_space_limit() -> Option<u64> {
    process::getrlimit(Resource::As).current
}

pub(crate) fn file_size_limit() -> Option<u64> {
    process::getrlimit(Resource::Fsize).current
}

/// A write past `ulimit -f` would end the process with a signal. Ignored, it is an error like that of a full disk.
#[allow(unsafe_code)]
pub(crate) fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no handler, and no other thread has started.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Adds what stdin has, without a buffer between. Returns how many bytes that was.
pub(crate) fn read_stdin(bytes: &mut Vec<u8>) -> io::Result<usize> {
    let read = || rustix::io::read(rustix::stdio::stdin(), rustix::buffer::spare_capacity(bytes));
    Ok(rustix::io::retry_on_intr(read)?)
}

/// Whether stdin may have no more to give, after a wait of at most `pause`.
pub(crate) fn stdin_may_be_idle(pause: Duration) -> bool {
    let stdin = rustix::stdio::stdin();
    poll(&mut [PollFd::new(&stdin, PollFlags::IN)], pause.try_into().ok().as_ref()) == Ok(0)
}

#[allow(unsafe_code)]
pub(crate) fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it is safe while another thread is running.
    unsafe { libc::_exit(status) }
}

/// Makes the program outlive this one, and leaves no pipe of this one's open in it.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Runs a hook's line as a client would, so that [`kill_with_children`] can end all of it.
pub(crate) fn hook_process(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).process_group(0);
    shell
}

pub(crate) fn kill_with_children(child: &mut Child) -> io::Result<()> {
    Ok(process::kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

/// Linux may queue a new thread behind its parent until the next tick, above all in a virtual machine, and by then the
/// call is over. If this fails, as it does with one core, the thread stays where it is.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(crate) fn send_to_another_core(thread: &JoinHandle<()>) {
    use std::os::unix::thread::JoinHandleExt;
    // SAFETY: all zeros is an empty set, and each call is given its size. The handle keeps the thread's id valid.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        if let (0, Ok(own @ ..1024)) =
            (libc::sched_getaffinity(0, size_of_val(&cores), &mut cores), usize::try_from(libc::sched_getcpu()))
        {
            libc::CPU_CLR(own, &mut cores);
            libc::pthread_setaffinity_np(thread.as_pthread_t(), size_of_val(&cores), &cores);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn send_to_another_core(_: &JoinHandle<()>) {}

/// Files with no name, which the system removes with their process.
#[cfg(target_os = "linux")]
pub(crate) mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{CWD, OFlags};

    use super::*;

    /// Such a file can be given a name only through this folder.
    const OPEN_FILES: &str = "/proc/self/fd";

    /// None where the file system or the sandbox has no such files.
    pub fn create(folder: &Path) -> Option<File> {
        let file = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::RUSR | Mode::WUSR);
        file.ok().filter(|_| Path::new(OPEN_FILES).exists()).map(File::from)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, format!("{OPEN_FILES}/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
