//! A bundle in an OCI registry: an artifact whose one layer is the bundle file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use oci_client::Reference;
use oci_client::annotations::{ORG_OPENCONTAINERS_IMAGE_TITLE, ORG_OPENCONTAINERS_IMAGE_VERSION};
use oci_client::client::{Config, ImageLayer};
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE,
    OciImageManifest,
};
use reqwest::Method;
use reqwest::header::ACCEPT;

use super::session::{MAX_REPLY_BYTES, Session, is_absent, is_denial, status_of};
use crate::base::disk;
use crate::base::http::{self, Request};
use crate::bundle::archive::MAX_BUNDLE_BYTES;
use crate::bundle::{Bundle, BundleError, Reason};

const LAYER_TYPE: &str = "application/vnd.hookrein.bundle.v1.tar";
const CONFIG_TYPE: &str = "application/vnd.hookrein.bundle.config.v1+json";
const BLOB_TYPE: &str = "application/octet-stream";

/// A registry reports a manifest of a type that was not asked for as absent.
const MANIFEST_TYPES: [&str; 4] =
    [OCI_IMAGE_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE];

/// The size that the distribution specification asks registries and clients to support.
const MAX_OCI_MANIFEST_BYTES: u64 = 4 << 20;

pub fn pull(reference: &Reference) -> Result<Vec<u8>> {
    download(&mut Session::open(reference, "pull")?, reference)
}

/// Refuses a tag that holds anything but an earlier version, or this one. Returns the reference by digest.
pub fn push(bundle: &Bundle, reference: &Reference) -> Result<Reference> {
    upload(bundle, reference, |session| match download(session, reference) {
        Err(error) if is_absent(&error) => Ok(()),
        held => check_replaces(bundle, &Bundle::decode(&held?)?).map_err(Into::into),
    })
}

/// Replaces whatever the tag holds.
pub(crate) fn force_push(bundle: &Bundle, reference: &Reference) -> Result<Reference> {
    upload(bundle, reference, |_| Ok(()))
}

fn download(session: &mut Session, reference: &Reference) -> Result<Vec<u8>> {
    let request = session.request(Method::GET, &manifest_path(reference))?;
    let manifest = session.send(request.with(ACCEPT, MANIFEST_TYPES.join(", ").parse()?), MAX_OCI_MANIFEST_BYTES)?.body;
    if let Some(digest) = reference.digest() {
        check_digest(digest, &manifest)?;
    }
    let layers = serde_json::from_slice::<OciImageManifest>(&manifest).map(|manifest| manifest.layers);
    let layer = layers.into_iter().flatten().find(|layer| layer.media_type == LAYER_TYPE);
    let layer = layer.ok_or_else(|| Reason::Malformed.because("the artifact is not a hookrein bundle"))?;
    let bytes = session.send(session.request(Method::GET, &format!("blobs/{}", layer.digest))?, MAX_BUNDLE_BYTES)?.body;
    check_digest(&layer.digest, &bytes)?;
    Ok(bytes)
}

fn upload(bundle: &Bundle, reference: &Reference, check_tag: impl Fn(&mut Session) -> Result<()>) -> Result<Reference> {
    ensure!(reference.digest().is_none(), "a bundle is pushed to a tag, not to a digest");
    let header = &bundle.manifest.header;
    let annotation = |key: &str, value: String| Some(BTreeMap::from([(key.to_owned(), value)]));
    let title = annotation(ORG_OPENCONTAINERS_IMAGE_TITLE, format!("{}.bundle", header.name));
    let layer = ImageLayer::new(bundle.encode()?, LAYER_TYPE.into(), title);
    let config = Config::new(b"{}".as_slice(), CONFIG_TYPE.into(), None);
    let version = annotation(ORG_OPENCONTAINERS_IMAGE_VERSION, header.serial.to_string());
    let mut manifest = OciImageManifest::build(std::slice::from_ref(&layer), &config, version);
    manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
    let manifest = serde_json::to_vec(&manifest)?;

    let session = &mut Session::open(reference, "pull,push")?;
    // Some registries deny reading a repository that does not exist yet, and the first upload makes it.
    let is_checked = match check_tag(session) {
        Err(error) if status_of(&error).is_some_and(is_denial) => false,
        checked => checked.map(|()| true)?,
    };
    [&layer.data, &config.data].into_iter().try_for_each(|blob| upload_blob(session, blob))?;
    if !is_checked {
        check_tag(session).context("cannot see what the tag holds; --force replaces it unseen")?;
    }
    let pushed = reference.clone_with_digest(digest_of(&manifest));
    let request = session.request(Method::PUT, &manifest_path(reference))?;
    session.send(request.with_body(OCI_IMAGE_MEDIA_TYPE, manifest), MAX_REPLY_BYTES)?;
    Ok(pushed)
}

/// In one piece, since some registries take no upload in chunks.
fn upload_blob(session: &mut Session, blob: &[u8]) -> Result<()> {
    let start = session.request(Method::POST, "blobs/uploads/")?.with_body(BLOB_TYPE, Vec::new());
    let started = session.send(start, MAX_REPLY_BYTES)?;
    let mut place = started.location()?;
    http::check_handover(&started.url, &place).context("cannot upload where the registry says")?;
    place.query_pairs_mut().append_pair("digest", &digest_of(blob));
    session.send(Request::new(Method::PUT, place).with_body(BLOB_TYPE, blob.into()), MAX_REPLY_BYTES).map(drop)
}

/// Machines would refuse the new content, and a machine that is set up later would get the older one.
fn check_replaces(bundle: &Bundle, held: &Bundle) -> Result<(), BundleError> {
    let (new, old) = (&bundle.manifest.header, &held.manifest.header);
    let is_same = bundle.manifest.text == held.manifest.text;
    let (reason, what) = match new.serial.cmp(&old.serial) {
        _ if new.name != old.name => (Reason::WrongName, format!("the bundle {}", old.name)),
        std::cmp::Ordering::Less => (Reason::Rollback, format!("serial {}, which is newer", old.serial)),
        std::cmp::Ordering::Equal if !is_same => {
            (Reason::Rollback, format!("serial {} with other content", old.serial))
        }
        _ => return Ok(()),
    };
    Err(reason.because(format!("the tag holds {what}; --force replaces it")))
}

fn manifest_path(reference: &Reference) -> String {
    format!("manifests/{}", reference.digest().or(reference.tag()).unwrap_or("latest"))
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{}", disk::sha256(bytes))
}

fn check_digest(digest: &str, bytes: &[u8]) -> Result<()> {
    let detail = || format!("what the registry sent does not have the digest {digest:?}");
    ensure!(digest_of(bytes) == digest, Reason::WrongDigest.because(detail()));
    Ok(())
}
