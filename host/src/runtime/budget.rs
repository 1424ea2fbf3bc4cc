//! What one policy may use for one call, so that none can starve another.

use wasmtime::ResourceLimiter;

use crate::model::Limits;

/// Bytes that a policy may hand the host in one import call, or in its answer.
pub const TRANSFER_LIMIT: usize = 32 << 20;

/// Bytes of a policy's prints that are kept.
pub const OUTPUT_LIMIT: usize = 64 << 10;

/// Units of work that any import call costs, beside what it handles.
const CALL_COST: u64 = 2_000;

/// Instances, and also memories and tables, in one component. Each reserves address space.
const INSTANCE_LIMIT: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum Exhausted {
    #[error("it ran out of memory")]
    Memory,
    #[error("it asked the host for too much work")]
    HostWork,
}

/// What is left of [`Limits::host_work`].
pub struct Work(u64);

impl Work {
    pub fn new(limits: Limits) -> Self {
        Self(limits.host_work)
    }

    /// Counts work done: one unit for a byte, or for about a nanosecond.
    pub fn add(&mut self, units: usize) {
        self.0 = self.0.saturating_sub(units as u64);
    }

    /// Counts one import call.
    pub fn begin_call(&mut self) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(CALL_COST).ok_or(Exhausted::HostWork)?;
        Ok(())
    }
}

/// What is left of [`Limits::memory_mb`], in bytes.
pub struct Memory(usize);

impl Memory {
    pub fn new(limits: Limits) -> Self {
        Self((limits.memory_mb as usize) << 20)
    }

    fn take(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.0 = self.0.checked_sub(bytes).ok_or(Exhausted::Memory)?;
        Ok(true)
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        INSTANCE_LIMIT
    }

    fn tables(&self) -> usize {
        INSTANCE_LIMIT
    }

    fn memories(&self) -> usize {
        INSTANCE_LIMIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_summed_over_memories_and_tables() {
        let mut memory = Memory::new(Limits { memory_mb: 2, ..Limits::default() });
        assert!(memory.memory_growing(0, 1 << 20, None).unwrap());
        assert!(memory.memory_growing(0, (1 << 20) - 8, None).unwrap());
        assert!(memory.table_growing(0, 1, None).unwrap());
        assert!(memory.table_growing(1, 2, None).is_err());
    }

    #[test]
    fn work_runs_out_at_its_limit() {
        let mut work = Work::new(Limits { host_work: 2 * CALL_COST + 1, ..Limits::default() });
        work.add(1);
        assert!(work.begin_call().is_ok() && work.begin_call().is_ok());
        assert!(work.begin_call().is_err());
    }
}
