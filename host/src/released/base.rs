pub mod dirs {
    pub use crate::base::project::{current as current_project, root as project_root};
}
