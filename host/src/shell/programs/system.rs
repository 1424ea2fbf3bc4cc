pub const PROGRAMS: &[crate::shell::table::Program] = &[];
