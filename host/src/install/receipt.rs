//! What `install` remembers of a file. An editor cannot tell the brackets and line breaks that it added from the
//! person's own, so `uninstall` puts the earlier text back if the file has not changed since.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::base::dirs::{Dirs, MANAGED_STORE_DIR};
use crate::base::disk;
use crate::client::registration::InstallScope;

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    /// The line that was registered, which need not look like hookrein's.
    pub command: String,
    /// Of the text that was written.
    pub digest: String,
    /// The file without the hook. None if there was no file.
    pub without: Option<String>,
    pub made_folder: bool,
    /// How many folders above that one were made too.
    #[serde(default)]
    pub made_above: usize,
}

/// Where the receipt for a settings file is kept. Root takes no text from a user's folder.
pub fn place(settings: &Path, scope: InstallScope, dirs: &Dirs) -> PathBuf {
    let store = if scope == InstallScope::Managed { Path::new(MANAGED_STORE_DIR) } else { &dirs.state };
    store.join("installs").join(disk::sha256(settings.as_os_str().as_encoded_bytes()))
}

impl Receipt {
    /// Empty if there is none.
    pub fn load(place: &Path) -> Self {
        fs::read(place).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// The folders that were made for the file, from the innermost.
    pub fn made_folders<'a>(&self, file: &'a Path) -> impl Iterator<Item = &'a Path> + use<'a> {
        file.ancestors().skip(1).take(usize::from(self.made_folder) + self.made_above)
    }

    pub fn save(&self, place: &Path) -> io::Result<()> {
        disk::replace_private(place, &serde_json::to_vec(self)?)
    }
}
