//! The model file of bases that were found in some data.

use thenwhat::{Model, Pattern};

use crate::Loaded;
use crate::model_file::ModelFile;

/// The model that gives `target` to the cases that contain any of `bases`, and reads new data as
/// `loaded` was read.
pub fn bases_file(loaded: &Loaded, target: &str, bases: &[Vec<String>]) -> ModelFile {
    let labels = loaded.data.labels.iter().flat_map(|labels| labels.names.iter());
    let model = Model::telling(target, labels, bases.iter().cloned().map(Pattern::gapped));
    ModelFile { reading: loaded.reading.clone(), ..ModelFile::new(model) }
}
