//! The words in the attributes of a resource.

use crate::base::vocabulary;

vocabulary! {
    /// Whose data a resource holds.
    pub enum Class {
        Production = "production",
        Local = "local",
        Test = "test",
        Unknown = "unknown",
    }
}

vocabulary! {
    /// What is done to a resource, where the action does not say.
    pub enum Operation {
        Empty = "empty",
        Overwrite = "overwrite",
        Plan = "plan",
        PlanDestroy = "plan-destroy",
        Apply = "apply",
        Replace = "replace",
        PushState = "push-state",
        ScaleToZero = "scale-to-zero",
        Drain = "drain",
        SetVisibility = "set-visibility",
        ShutDown = "shut-down",
        Kill = "kill",
    }
}
