pub use crate::chain::{
    ChainSegment as Part, CompileMode as Pace, LoadedComponent as Ready, managed_segment as managed_part,
};
pub use crate::config::{BUILTINS, Builtin, Component, ComponentSource as Source};
