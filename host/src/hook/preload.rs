//! Maps the policies' code in on a second core while the call is read and understood, which is a quarter of its work.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use crate::chain::{Chain, Policy, Ready};
use crate::config::LayerKind;
use crate::runtime::Guest;

/// Whatever it has not reached, or cannot load, is loaded by the thread that needs it.
pub struct Preloader(Sender<&'static Ready>);

impl Preloader {
    /// `first` runs on the new thread, before anything that could block. It is dropped if there is no thread to spare.
    pub fn start(first: impl FnOnce() + Send + 'static) -> Self {
        let (queue, queued) = mpsc::channel::<&Ready>();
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

/// Linux may queue a new thread behind its parent until the next tick, above all in a virtual machine, and by then the
/// call is over. If this fails, as it does with one core, the thread stays where it is.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn send_to_another_core(thread: &JoinHandle<()>) {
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
fn send_to_another_core(_: &JoinHandle<()>) {}
