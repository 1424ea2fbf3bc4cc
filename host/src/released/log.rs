pub use crate::log::{DecisionRecord as Record, RotatingLog as Roll};

pub mod answers {
    pub use crate::log::answers::{Reply as Answer, log as roll};
    pub use crate::log::approvals::{note_asked, note_ran};
}
