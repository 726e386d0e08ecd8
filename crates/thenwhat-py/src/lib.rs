//! `thenwhat._native`: conversions and exceptions, and no logic of its own.
//!
//! Settings come in, and results go out, as JSON, in the shapes that the command uses.

mod ask;
mod cases;
mod convert;
mod model;
mod papers;
mod pattern;
mod search;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::ask::{probe, shrink};
    #[pymodule_export]
    use crate::cases::Cases;
    #[pymodule_export]
    use crate::model::{Model, Study, evaluation_of, learn};
    #[pymodule_export]
    use crate::papers::{generate, recover, solve};
    #[pymodule_export]
    use crate::pattern::{gapped, has_deadline};
    #[pymodule_export]
    use crate::search::{Listing, best, merge, nominate, shortlist, supports};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| thenwhat_cli::run(arguments))
    }
}
