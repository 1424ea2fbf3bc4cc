//! Decides whether a bundle may become the active one of its name. Nothing here touches the disk.

use anyhow::{bail, ensure};

use super::Controls;
use crate::bundle::{Active, Bundle, BundleError, Name, Pin, Reason, Signer};

/// The signers that a command line names.
#[derive(Clone, Debug, Default)]
pub struct Offer {
    pub signers: Vec<Signer>,
    pub threshold: Option<usize>,
}

impl Offer {
    pub fn into_pin(self) -> anyhow::Result<Pin> {
        Pin::new(self.signers, self.threshold).map_err(anyhow::Error::msg)
    }
}

/// The checks that hold on any machine: enough of `pin`'s signers, and not expired.
pub fn verify(bundle: &Bundle, pin: &Pin) -> Result<(), BundleError> {
    let header = &bundle.manifest.header;
    pin.check(header.name.as_str(), &bundle.signatures)?;
    match header.expires.filter(|expiry| expiry.has_passed()) {
        Some(expiry) => Err(Reason::Expired.because(format!("{} expired at {expiry}", header.name))),
        None => Ok(()),
    }
}

/// Returns the pin for the version after this one.
pub fn admit(bundle: &Bundle, active: Option<&Active>, offer: Offer, controls: &Controls) -> anyhow::Result<Pin> {
    admit_down_to(bundle, active, offer, controls, None)
}

/// [`admit`], where the machine may go back on purpose: as far as the serial `lowest`, whichever is active.
pub(crate) fn admit_down_to(
    bundle: &Bundle,
    active: Option<&Active>,
    offer: Offer,
    controls: &Controls,
    lowest: Option<u64>,
) -> anyhow::Result<Pin> {
    let header = &bundle.manifest.header;
    let name = &header.name;
    let pin = match controls.standing_pin(name, active) {
        Some(pin) => check_agrees(name, &pin, &offer).map(|()| pin)?,
        None if offer.signers.is_empty() => bail!("no signer is pinned for {name} yet; pass --signer KEY.pub"),
        None => offer.into_pin()?,
    };
    verify(bundle, &pin.clone().revoking(&controls.revoked_signers))?;
    controls.check_serial(header)?;
    match (lowest, active) {
        (Some(lowest), _) if header.serial < lowest => {
            let detail = format!("{name} has serial {}, and this source has given serial {lowest}", header.serial);
            bail!(Reason::Rollback.because(detail));
        }
        (None, Some(active)) => check_follows(bundle, active)?,
        _ => {}
    }
    controls.check_components(header)?;

    // The managed config's signers change only there.
    let successors = header.successors().map_err(anyhow::Error::msg)?.filter(|_| !controls.pins(name));
    let next = successors.unwrap_or_else(|| pin.clone()).revoking(&pin.revoked).revoking(&header.revoked);
    // Otherwise a slip in a new key would lock every machine out of its updates.
    let in_effect = next.clone().revoking(&controls.revoked_signers);
    in_effect
        .check(name.as_str(), &bundle.signatures)
        .map_err(|refusal| refusal.reason.because(format!("under the signers that it sets, {}", refusal.detail)))?;
    Ok(next)
}

/// `add` pins a name's first signers, and never changes them.
fn check_agrees(name: &Name, pin: &Pin, offer: &Offer) -> Result<(), BundleError> {
    let stranger = offer.signers.iter().map(Signer::fingerprint).find(|key| !pin.names(key));
    let difference = match stranger {
        Some(key) if pin.revoked.contains(&key) => {
            return Err(Reason::RevokedSigner.because(format!("{key} is revoked for {name}")));
        }
        Some(key) => format!("other signers than {key}"),
        None if offer.threshold.is_some_and(|given| given != pin.threshold) => {
            format!("a threshold of {}", pin.threshold)
        }
        None => return Ok(()),
    };
    Err(Reason::AlreadyPinned
        .because(format!("{name} is pinned to {difference}; see `hookrein bundle signers {name}`")))
}

fn check_follows(bundle: &Bundle, active: &Active) -> anyhow::Result<()> {
    let (name, new, old) = (&active.manifest.header.name, bundle.manifest.header.serial, active.manifest.header.serial);
    ensure!(new >= old, Reason::Rollback.because(format!("{name} has serial {new}, and serial {old} is active")));
    ensure!(
        new > old || bundle.manifest.text == active.manifest.text,
        Reason::Rollback.because(format!("serial {old} of {name} is active with other content; raise the serial"))
    );
    Ok(())
}
