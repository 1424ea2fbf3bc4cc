pub use crate::prereg::LockStatus as Status;
