//! Maps the policies' code in on a second core while the call is read and understood, which is a quarter of its work.

use std::sync::mpsc::{self, Sender};
use std::thread;

use crate::base::platform::send_to_another_core;
use crate::chain::{Chain, LoadedComponent, Policy};
use crate::config::LayerKind;
use crate::runtime::Guest;

/// Whatever it has not reached, or cannot load, is loaded by the thread that needs it.
pub struct Preloader(Sender<&'static LoadedComponent>);

impl Preloader {
    /// `first` runs on the new thread, before anything that could block. It is dropped if there is no thread to spare.
    pub fn start(first: impl FnOnce() + Send + 'static) -> Self {
        let (queue, queued) = mpsc::channel::<&LoadedComponent>();
        let started = thread::Builder::new().spawn(move || {
            first();
            let _ = Guest::prepare();
            queued.into_iter().for_each(|ready| _ = ready.guest());
        });
        started.iter().for_each(send_to_another_core);
        Self(queue)
    }

    /// From the end of the chain, since the judging starts at its front.
    pub fn load(&self, chain: &Chain, wanted: impl DoubleEndedIterator<Item = &'static Policy>) {
        // Code from the user's cache must not be in this process while the administrator's entries judge.
        let is_managed = |policy: &Policy| policy.layer == LayerKind::Managed;
        let has_managed = chain.policies().any(is_managed);
        for policy in wanted.rev().filter(|policy| is_managed(policy) == has_managed) {
            policy.ready.iter().for_each(|ready| _ = self.0.send(ready));
        }
    }
}
