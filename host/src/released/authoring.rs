pub use crate::authoring::ComponentInfo as Portrait;
