#[cfg(feature = "runtime")]
pub use crate::chain::schema;
pub use crate::config::{
    ConfigError as Mistake, LoadedLayers as Reading, PolicyEntry as Entry, ResolvedEntry as Wanted,
};
pub use crate::model::OnFault;

/// Puts the nearest word in place of the list in a message such as "unknown field `x`, expected one of `a`, `b`".
pub fn with_suggestion(message: &str) -> String {
    let suggest = || {
        let (complaint, list) = message.split_once(" expected ").filter(|_| message.contains("unknown "))?;
        let typed = complaint.rsplit('`').nth(1)?;
        let meant = crate::base::text::nearest(typed, list.trim_start_matches("one of").split([' ', ',', '`']))?;
        Some(format!("{}; did you mean `{meant}`?", complaint.trim_end_matches([',', ';'])))
    };
    suggest().unwrap_or_else(|| message.into())
}

pub mod trust {
    pub use crate::config::trust::TrustRecord as Record;
}
