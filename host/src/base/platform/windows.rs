//! Windows. Files have no owner or mode here: one is private because it inherits the access list of the user's folders,
//! and the managed folders lie where only administrators can write.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::windows::fs::{FileExt as _, OpenOptionsExt as _, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use windows_sys::Win32::Foundation::{ERROR_CANT_RESOLVE_FILENAME, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OPEN_REPARSE_POINT;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

use super::{IndexStat, NodeKind};
use crate::base::{disk, paths};

// Any user could make a folder under ProgramData before the administrator does.
pub(crate) const MANAGED_CONFIG_DIR: &str = "C:/Program Files/hookrein/config";
pub(crate) const MANAGED_STORE_DIR: &str = "C:/Program Files/hookrein/store";

pub(crate) const NO_HOME: &str = "//./NUL";

/// A pointer is a copy here, and so cannot be seen to dangle. No call waits this long for its event.
const POINTER_AGE: Duration = Duration::from_hours(24 * 7);

pub(crate) fn user_folders(home: &Path, lookup: impl Fn(&str) -> Option<PathBuf>) -> [PathBuf; 3] {
    let known = |variable, usual| lookup(variable).unwrap_or_else(|| home.join(usual)).join("hookrein");
    let local = known("LOCALAPPDATA", "AppData/Local");
    [known("APPDATA", "AppData/Roaming"), local.join("state"), local.join("cache")]
}

pub(crate) fn plain_path(path: PathBuf) -> PathBuf {
    path.to_str().map(paths::from_windows).map_or(path, PathBuf::from)
}

pub(crate) fn path_bytes(path: &OsStr) -> Cow<'_, [u8]> {
    let mut text = paths::from_windows(&path.to_string_lossy());
    if text.len() == "C:/".len() && paths::has_drive(&text) {
        text.pop();
    }
    text.into_bytes().into()
}

pub(crate) fn path_from_bytes(bytes: Cow<'_, [u8]>) -> Cow<'_, Path> {
    let text = String::from_utf8_lossy(&bytes);
    // To Windows, `C:` alone is that drive's current folder.
    let slash = if text.len() == "C:".len() && paths::has_drive(&text) { "/" } else { "" };
    PathBuf::from(format!("{text}{slash}")).into()
}

/// That also turns a short name such as `PROGRA~1` into the long one.
pub(crate) fn stored_name(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().filter(|_| !path.is_symlink())?;
    real.file_name()?.to_str().map(String::from)
}

pub(crate) trait FileExt {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

impl FileExt for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.seek_read(buffer, offset)
    }

    fn read_exact_at(&self, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !buffer.is_empty() {
            let count =
                Some(self.seek_read(buffer, offset)?).filter(|count| *count > 0).ok_or(io::ErrorKind::UnexpectedEof)?;
            (buffer, offset) = (buffer.split_at_mut(count).1, offset + count as u64);
        }
        Ok(())
    }

    fn write_all_at(&self, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            let count =
                Some(self.seek_write(bytes, offset)?).filter(|count| *count > 0).ok_or(io::ErrorKind::WriteZero)?;
            (bytes, offset) = (bytes.split_at(count).1, offset + count as u64);
        }
        Ok(())
    }
}

/// The standard library gives neither a file's number nor the time of its last status change. So the number is the time
/// of its creation, and it has changed when it was last written or made.
pub(crate) trait MetadataExt {
    /// Since 1970: when it was made, and when it was last written.
    fn times(&self) -> [Duration; 2];

    fn dev(&self) -> u64 {
        0
    }

    fn ino(&self) -> u64 {
        self.times()[0].as_nanos() as u64
    }

    fn mtime(&self) -> i64 {
        self.times()[1].as_secs() as i64
    }

    fn mtime_nsec(&self) -> i64 {
        self.times()[1].subsec_nanos().into()
    }

    fn ctime(&self) -> i64 {
        self.times()[0].max(self.times()[1]).as_secs() as i64
    }

    fn ctime_nsec(&self) -> i64 {
        self.times()[0].max(self.times()[1]).subsec_nanos().into()
    }

    fn mode(&self) -> u32;

    fn nlink(&self) -> u64 {
        1
    }

    fn uid(&self) -> u32 {
        user_id()
    }
}

pub(crate) use MetadataExt as FolderMetadataExt;

fn since_1970(time: io::Result<SystemTime>) -> Duration {
    time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
}

fn mode(is_read_only: bool, is_folder: bool) -> u32 {
    if is_folder {
        0o755
    } else if is_read_only {
        0o444
    } else {
        0o644
    }
}

impl MetadataExt for Metadata {
    fn times(&self) -> [Duration; 2] {
        [self.created(), self.modified()].map(since_1970)
    }

    fn mode(&self) -> u32 {
        mode(self.permissions().readonly(), self.is_dir())
    }
}

/// This comes from an open handle, so it has the file's real number.
impl MetadataExt for cap_std::fs::Metadata {
    fn times(&self) -> [Duration; 2] {
        [self.created(), self.modified()].map(|time| since_1970(time.map(cap_std::time::SystemTime::into_std)))
    }

    fn dev(&self) -> u64 {
        cap_fs_ext::MetadataExt::dev(self)
    }

    fn ino(&self) -> u64 {
        cap_fs_ext::MetadataExt::ino(self)
    }

    fn mode(&self) -> u32 {
        mode(self.permissions().readonly(), self.is_dir())
    }
}

pub(crate) trait OpenOptionsExt {
    fn mode(&mut self, _mode: u32) -> &mut Self {
        self
    }
}

impl OpenOptionsExt for OpenOptions {}

pub(crate) trait DirBuilderExt {
    fn mode(&mut self, _mode: u32) -> &mut Self {
        self
    }
}

impl DirBuilderExt for DirBuilder {}

/// It needs Developer Mode or an administrator.
pub(crate) fn symlink(to: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let (to, link) = (to.as_ref().to_string_lossy().replace('/', "\\"), link.as_ref());
    if disk::folder_of(link).join(&to).is_dir() { symlink_dir(to, link) } else { symlink_file(to, link) }
}

pub(crate) fn mode_of(permissions: &Permissions) -> u32 {
    mode(permissions.readonly(), false)
}

fn with_mode(mut permissions: Permissions, mode: u32) -> Permissions {
    permissions.set_readonly(mode & 0o200 == 0);
    permissions
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(with_mode(file.metadata()?.permissions(), mode))
}

/// `TempPath::persist` clears the read-only flag, and cannot replace a file that has it.
pub(crate) fn persist(temporary: tempfile::TempPath, path: &Path) -> io::Result<()> {
    let is_read_only = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.mode() & 0o200 == 0);
    let keeps_flag = is_read_only(&temporary);
    if is_read_only(path) {
        set_mode_at(path, 0o644)?;
    }
    temporary.persist(path)?;
    if keeps_flag { set_mode_at(path, 0o444) } else { Ok(()) }
}

pub(crate) fn set_mode_at(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, with_mode(path.metadata()?.permissions(), mode))
}

pub(crate) fn open_at_once(path: &Path, follows_link: bool) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(if follows_link { 0 } else { FILE_FLAG_OPEN_REPARSE_POINT }).open(path)
}

pub(crate) fn open_at_once_in(folder: &cap_std::fs::Dir, path: &Path) -> io::Result<cap_std::fs::File> {
    folder.open(path)
}

pub(crate) fn is_link_loop(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_CANT_RESOLVE_FILENAME as i32)
}

pub(crate) fn file_id(file: &File) -> io::Result<(u64, u64)> {
    winapi_util::file::information(file).map(|found| (found.volume_serial_number(), found.file_index()))
}

/// A lock here keeps others from reading and writing too, and a folder takes none. So a file in the user's temporary
/// folder stands for it.
pub(crate) fn lock_handle(path: &Path, _own: impl FnOnce() -> io::Result<File>) -> io::Result<File> {
    let name = format!("hookrein-locks/{}", disk::sha256(&path_bytes(path.as_os_str()).to_ascii_lowercase()));
    disk::open_private(&std::env::temp_dir().join(name), OpenOptions::new().write(true))
}

pub(crate) fn point(to: &Path, link: &Path) -> io::Result<()> {
    fs::write(link, fs::read(disk::folder_of(link).join(to))?)
}

pub(crate) fn points_nowhere(link: &Path) -> bool {
    link.metadata()
        .and_then(|found| found.modified())
        .is_ok_and(|made| made.elapsed().is_ok_and(|age| age > POINTER_AGE))
}

pub(crate) fn disk_space(folder: &Path) -> io::Result<[u64; 2]> {
    fs4::statvfs(folder).map(|disk| [disk.available_space(), disk.total_space()])
}

pub(crate) struct StatFolder(PathBuf);

impl StatFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        path.metadata().map(|_| Self(path.to_owned()))
    }

    /// Git for Windows records the time of creation as that of the last status change.
    pub fn stat(&self, relative: &[u8]) -> io::Result<IndexStat> {
        let file = self.0.join(path_from_bytes(relative.into())).symlink_metadata()?;
        let [changed, modified] = file.times().map(|time| (time.as_secs() as u32, time.subsec_nanos()));
        let kind = if file.is_symlink() {
            NodeKind::Symlink
        } else if file.is_dir() {
            NodeKind::Folder
        } else {
            NodeKind::File
        };
        Ok(IndexStat { kind, is_executable: false, size: file.len() as u32, modified, changed })
    }
}

pub(crate) fn user_id() -> u32 {
    0
}

pub(crate) fn is_administrator() -> bool {
    let nearest = Path::new(MANAGED_STORE_DIR).ancestors().find(|folder| folder.is_dir());
    nearest.is_some_and(|folder| tempfile::tempfile_in(folder).is_ok())
}

pub(crate) fn make_files_public() {}

pub(crate) fn address_space_limit() -> Option<u64> {
    None
}

pub(crate) fn file_size_limit() -> Option<u64> {
    None
}

pub(crate) fn survive_file_size_limit() {}

pub(crate) fn read_stdin(bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut buffer = vec![0; 64 << 10];
    let count = io::stdin().read(&mut buffer)?;
    bytes.extend(buffer.split_at(count).0);
    Ok(count)
}

/// A pipe cannot be polled here.
pub(crate) fn stdin_may_be_idle(_pause: Duration) -> bool {
    true
}

pub(crate) fn exit_at_once(status: i32) -> ! {
    std::process::exit(status)
}

#[allow(unsafe_code)]
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    // A child gets every handle that may be inherited, and the client waits until the last holder has closed its pipes.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only changes a flag of one of this process's standard handles, and fails for one that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
}

/// Clients differ in the shell that they use here, so the line's words are run without one.
pub(crate) fn hook_process(line: &str) -> Command {
    let mut words = shlex::split(line.trim_start_matches("& ")).unwrap_or_default().into_iter();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

pub(crate) fn kill_with_children(child: &mut Child) -> io::Result<()> {
    child.kill()
}

pub(crate) fn send_to_another_core(_: &JoinHandle<()>) {}

pub(crate) mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
