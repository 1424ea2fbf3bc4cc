//! How each bundle of this machine stands, for `bundle list` and `status`.

use serde::Serialize;

use super::InstalledBundles;
use crate::bundle::{Expiry, Fingerprint, Name, Signature, UpdateAttempt};
use crate::config::{LoadedBundle, Mode};

#[derive(Serialize)]
pub(crate) struct BundleStatus {
    /// Its name, serial and standing in a line.
    #[serde(skip)]
    pub title: String,
    name: Name,
    required: bool,
    mode: Mode,
    /// None if it is missing or damaged.
    serial: Option<u64>,
    expires: Option<Expiry>,
    pub source: Option<String>,
    signed_by: Vec<Fingerprint>,
    pub last_update: Option<UpdateAttempt>,
    last_success: Option<String>,
    pub weakened: Vec<String>,
    /// A failed update is among them.
    pub problems: Vec<String>,
}

impl InstalledBundles {
    pub(crate) fn statuses(&self) -> anyhow::Result<Vec<BundleStatus>> {
        Ok(self.load_all()?.iter().map(|bundle| self.status_of(bundle)).collect())
    }

    fn status_of(&self, bundle: &LoadedBundle) -> BundleStatus {
        let (name, active, record) = (&bundle.name, bundle.active.as_ref(), self.update_record(&bundle.name));
        BundleStatus {
            title: bundle.to_string(),
            name: name.clone(),
            required: bundle.is_required,
            mode: if bundle.is_shadow() || self.controls.shadows(name) { Mode::Shadow } else { Mode::Enforce },
            serial: active.map(|active| active.manifest.header.serial),
            expires: active.and_then(|active| active.manifest.header.expires),
            source: active.map(|active| active.source.to_string()),
            signed_by: active.iter().flat_map(|active| &active.signatures).map(Signature::by).collect(),
            problems: bundle.problems().map(Into::into).chain(record.failure(name)).collect(),
            last_update: record.last,
            last_success: record.last_success,
            weakened: record.weakened,
        }
    }
}
