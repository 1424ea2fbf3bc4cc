//! SSHSIG signatures of a manifest, as `ssh-keygen -Y` makes and checks them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use super::signers::{Fingerprint, Signer};
use super::{BundleError, Reason};
use crate::base::text;

/// Keeps a signature made for anything else, such as a git commit, from passing for a bundle's.
pub const NAMESPACE: &str = "hookrein-bundle";

/// For a file of keys or a signature.
pub const MAX_KEY_FILE_BYTES: u64 = 64 << 10;

/// A signature that is known to match its manifest. Whether its signer is trusted is the pin's business.
#[derive(Clone, Debug)]
pub struct Signature {
    pub signer: Signer,
    /// The armoured text, in one fixed layout.
    pub armoured: String,
}

impl Signature {
    pub fn check(armoured: &[u8], manifest: &[u8]) -> Result<Self, BundleError> {
        let unreadable = |error| Reason::BadSignature.because(format!("a signature cannot be read: {error}"));
        let signature = SshSig::from_pem(armoured).map_err(unreadable)?;
        if signature.version() != SshSig::VERSION {
            return Err(unreadable(ssh_key::Error::Version { number: signature.version() }));
        }
        let key = PublicKey::from(signature.public_key().clone());
        let signer = Signer::try_from(key.clone()).map_err(|why| Reason::BadSignature.because(why))?;
        let (by, namespace) = (signer.fingerprint(), signature.namespace());
        if namespace != NAMESPACE {
            let detail = format!("the signature by {by} is for the namespace {namespace:?}, not {NAMESPACE:?}");
            return Err(Reason::WrongNamespace.because(detail));
        }
        key.verify(NAMESPACE, manifest, &signature)
            .map_err(|_| Reason::BadSignature.because(format!("the signature by {by} does not match the manifest")))?;
        Ok(Self { signer, armoured: signature.to_pem(LineEnding::LF).map_err(unreadable)? })
    }

    /// Reads what `ssh-keygen -Y sign` wrote.
    pub fn read(path: &Path, manifest: &str) -> anyhow::Result<Self> {
        Ok(Self::check(read_key_file(path)?.as_bytes(), manifest.as_bytes())?)
    }

    /// A key that needs a passphrase, an agent or a hardware token is left to `ssh-keygen`.
    pub fn make(key_file: &Path, manifest: &str) -> anyhow::Result<Self> {
        let text = read_key_file(key_file)?;
        let private = PrivateKey::from_openssh(&text);
        let public = match &private {
            Ok(key) => key.public_key().clone(),
            Err(error) => match PublicKey::from_openssh(&text) {
                Ok(key) => key,
                Err(_) => bail!("{} is not an OpenSSH key: {error}", key_file.display()),
            },
        };
        Signer::try_from(public).map_err(anyhow::Error::msg)?;
        match private {
            Ok(key)
                if !key.is_encrypted() && matches!(key.algorithm(), Algorithm::Ed25519 | Algorithm::Ecdsa { .. }) =>
            {
                let armoured = key.sign(NAMESPACE, HashAlg::Sha512, manifest.as_bytes())?.to_pem(LineEnding::LF)?;
                Ok(Self::check(armoured.as_bytes(), manifest.as_bytes())?)
            }
            _ => Self::make_with_ssh_keygen(key_file, manifest),
        }
    }

    fn make_with_ssh_keygen(key_file: &Path, manifest: &str) -> anyhow::Result<Self> {
        // The manifest goes by file, which leaves the standard input free for a passphrase.
        let folder = tempfile::tempdir()?;
        let message = folder.path().join("manifest");
        fs::write(&message, manifest)?;
        let mut command = Command::new("ssh-keygen");
        command.args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"]).arg(key_file).arg(&message);
        let status = command.status().context("cannot run ssh-keygen, which signs with this kind of key")?;
        ensure!(status.success(), "ssh-keygen could not sign with {}", key_file.display());
        Self::read(&message.with_extension("sig"), manifest)
    }

    pub fn by(&self) -> Fingerprint {
        self.signer.fingerprint()
    }
}

/// Reads a pipe too, so that a secret need not touch the disk.
pub fn read_key_file(path: &Path) -> anyhow::Result<String> {
    let mut content = String::new();
    File::open(path)
        .and_then(|file| file.take(MAX_KEY_FILE_BYTES + 1).read_to_string(&mut content))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(content.len() as u64 <= MAX_KEY_FILE_BYTES, "{} is over {MAX_KEY_FILE_BYTES} bytes", path.display());
    Ok(text::decode(content.as_bytes()).trim().replace("\r\n", "\n"))
}
