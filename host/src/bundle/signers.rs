//! Public keys, and the pin that says which of them may sign a bundle.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, PublicKey};

use super::{BundleError, KeyFile, Reason, Signature};
use crate::base::text;

/// An Ed25519 or ECDSA public key, written as a line of a `.pub` file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Signer(PublicKey);

impl Signer {
    /// The keys that may sign, of a `.pub` file or an `allowed_signers` file.
    pub fn read_all(path: &Path) -> anyhow::Result<Vec<Self>> {
        Ok(KeyFile::read(path)?.usable()?.signers)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.0.fingerprint(HashAlg::Sha256).to_string())
    }
}

impl TryFrom<PublicKey> for Signer {
    type Error = String;

    fn try_from(key: PublicKey) -> Result<Self, String> {
        match key.key_data() {
            KeyData::Ed25519(_) | KeyData::Ecdsa(_) | KeyData::SkEd25519(_) | KeyData::SkEcdsaSha2NistP256(_) => {
                Ok(Self(key))
            }
            _ => Err(format!("a signer is a plain Ed25519 or ECDSA key, and this one is {}", key.algorithm())),
        }
    }
}

impl TryFrom<String> for Signer {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        let key = PublicKey::from_openssh(line.trim());
        key.map_err(|_| "expected an OpenSSH public key, such as `ssh-ed25519 AAAA…`".to_owned())?.try_into()
    }
}

impl From<Signer> for String {
    fn from(signer: Signer) -> Self {
        signer.0.to_string()
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comment = text::one_line(self.0.comment().as_str_lossy());
        out.write_str(format!("{} {comment}", self.fingerprint()).trim_end())
    }
}

/// A key's identity, as `ssh-keygen -l` prints it. It is read from that or from the public key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Fingerprint(String);

impl TryFrom<String> for Fingerprint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().parse::<ssh_key::Fingerprint>() {
            Ok(fingerprint) if fingerprint.is_sha256() => Ok(Self(fingerprint.to_string())),
            _ => match Signer::try_from(text) {
                Ok(signer) => Ok(signer.fingerprint()),
                Err(_) => Err("expected a fingerprint (`SHA256:…`) or a public key (`ssh-ed25519 AAAA…`)".into()),
            },
        }
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Who may sign the bundle of one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub signers: Vec<Signer>,
    /// How many different signers a version needs.
    pub threshold: usize,
    /// These never count, even if they are among the signers.
    pub revoked: BTreeSet<Fingerprint>,
}

impl Pin {
    /// The threshold is 1 unless it is given.
    pub fn new(signers: Vec<Signer>, threshold: Option<usize>) -> Result<Self, String> {
        let mut pin = Self { signers: Vec::new(), threshold: threshold.unwrap_or(1), revoked: BTreeSet::new() };
        pin.add(signers);
        pin.check_reachable()?;
        Ok(pin)
    }

    pub fn add(&mut self, signers: Vec<Signer>) {
        for signer in signers {
            if !self.names(&signer.fingerprint()) {
                self.signers.push(signer);
            }
        }
    }

    pub fn revoking<'a>(mut self, keys: impl IntoIterator<Item = &'a Fingerprint>) -> Self {
        self.revoked.extend(keys.into_iter().cloned());
        self
    }

    pub fn names(&self, key: &Fingerprint) -> bool {
        self.signers.iter().any(|signer| signer.fingerprint() == *key)
    }

    pub fn trusted(&self) -> impl Iterator<Item = &Signer> {
        self.signers.iter().filter(|signer| !self.revoked.contains(&signer.fingerprint()))
    }

    pub fn check_reachable(&self) -> Result<(), String> {
        match (self.threshold, self.trusted().count()) {
            (0, _) => Err("the threshold must be at least 1".into()),
            (_, 0) => Err("at least one signer is needed".into()),
            (needed, keys) if needed > keys => {
                Err(format!("a threshold of {needed} needs as many different signers, not {keys}"))
            }
            _ => Ok(()),
        }
    }

    /// Signatures by other keys do no harm, which lets one file serve machines before and after a rotation.
    pub fn check(&self, name: &str, signatures: &[Signature]) -> Result<(), BundleError> {
        let signed: BTreeSet<_> = signatures.iter().map(Signature::by).collect();
        let counted = signed.iter().filter(|key| self.names(key) && !self.revoked.contains(key)).count();
        let needed = self.threshold.max(1);
        if counted >= needed {
            return Ok(());
        }
        Err(match (signed.intersection(&self.revoked).next(), signed.first()) {
            (Some(key), _) => Reason::RevokedSigner.because(format!("{name} is signed by {key}, which is revoked")),
            (None, Some(key)) if counted == 0 => {
                Reason::UnknownSigner.because(format!("{name} is signed by {key}, which is not pinned for {name}"))
            }
            _ => Reason::TooFewSigners
                .because(format!("{name} is signed by {counted} of its pinned signers, and needs {needed}")),
        })
    }
}
