//! Times `count`, `top` and `learn` through the Rust API, each with the reading of its file.
//!
//! The file is an event table with the usual column names and a label `1`.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use thenwhat::census::count_matches;
use thenwhat::learn::Learner;
use thenwhat::search::Search;
use thenwhat::{Budget, Dataset};
use thenwhat_io::{Reading, read};

type Outcome<T> = Result<T, Box<dyn Error>>;

const REPEATS: usize = 5;

fn main() -> Outcome<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let seconds = |job: &dyn Fn(&Dataset) -> Outcome<()>| -> Outcome<f64> {
        (0..REPEATS).try_fold(f64::MAX, |fastest, _| {
            let started = Instant::now();
            job(&read(&paths, &Reading::default())?.data)?;
            Ok(fastest.min(started.elapsed().as_secs_f64()))
        })
    };
    let (condition, budget) = ("e1 > e2".parse()?, Budget::default());
    let search = Search { max_length: 3, redundant: true, ..Search::default() };
    let timings = serde_json::json!({
        "count": seconds(&|data| Ok(count_matches(&condition, data, false, false).map(drop)?))?,
        "top": seconds(&|data| Ok(search.run(data, "1", &budget).map(drop)?))?,
        "learn": seconds(&|data| Ok(Learner::default().run(data, &budget).map(drop)?))?,
    });
    println!("{timings}");
    Ok(())
}
