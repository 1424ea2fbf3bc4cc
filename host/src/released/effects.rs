pub mod change {
    pub use crate::effects::change::FileChange as Change;
}
