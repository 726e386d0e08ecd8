//! Damaged model files are refused or usable, and never cause a panic.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use thenwhat::Dataset;
use thenwhat::evidence::explain_case;
use thenwhat_io::export::{Options, Target, export};
use thenwhat_io::model_file::ModelFile;
use thenwhat_io::report;

const MODELS: [&str; 2] = [
    r#"{ "thenwhat_model": 1 , "model": { "labels": [ "x" , "y" ] , "form": "rules" , "rules": [
       { "label": 1 , "condition": " a at 1 >> b ×2 and not c > no a within 3 " } ] ,
       "otherwise": 0 , "counts": [ [ 1 , 2 ] , [ 3 , 4 ] ] } , "reading": { "first": "5" } }"#,
    r#"{ "thenwhat_model": 1 , "model": { "labels": [ "x" , "y" ] , "form": "scorecard" ,
       "base": [ 1 , 2 ] , "terms": [ { "pattern": " a > b gap 2 " , "points": [ 3 , 4 ] } ] } }"#,
];
const WORDS: [&str; 14] = [
    "",
    "0",
    "2",
    "-1",
    "2147483647",
    "4294967295",
    "1e9",
    "[]",
    "null",
    "()",
    "no",
    "×70",
    ",",
    "9d",
];

#[test]
fn mutated_models_are_refused_or_work() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let data = Dataset::from_sequences([vec!["a", "b", "b", "c"], vec![]]);
    let mut opened = 0;
    for _ in 0..20_000 {
        let mut words: Vec<_> = MODELS.choose(&mut random).unwrap().split(' ').collect();
        for _ in 0..random.random_range(1..3) {
            let place = random.random_range(0..words.len());
            words[place] = WORDS.choose(&mut random).unwrap();
        }
        let Ok(file) = ModelFile::from_json(&words.join(" ")) else { continue };
        opened += 1;
        assert_eq!(ModelFile::from_json(&file.to_json()).unwrap(), file);
        report::fragment(&file.model, None).unwrap();
        let _ = export(&file, Target::Sql, &Options::default());
        if let Ok(chances) = file.model.probabilities(&data) {
            assert!((chances.iter().sum::<f64>() - 2.0).abs() < 1e-9);
            explain_case(&file.model, &data, 0, |sighting| sighting).unwrap();
        }
    }
    assert!(opened > 500, "only {opened} opened");
}
