//! Lock files that hold a plan and its tests as they were registered.
