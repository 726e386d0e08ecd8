"""The scikit-learn estimators."""

import random

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from thenwhat import PatternFeatures, SequenceClassifier


@pytest.fixture(scope="module")
def labelled():
    """Simulated cases of uneven length, which are 1 if an a comes before a b."""
    rng = random.Random(0)
    cases = [rng.choices("abcdef", k=rng.randint(3, 12)) for _ in range(400)]
    return cases, [int("b" in "".join(case).partition("a")[2]) for case in cases]


@parametrize_with_checks(
    [SequenceClassifier(), SequenceClassifier("scorecard"), PatternFeatures()],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "weights are met by resampling",
        "check_transformer_general": "cases may differ in length, so no width is refused",
    },
)
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_cross_validation_and_grid_search(labelled):
    assert cross_val_score(SequenceClassifier(), *labelled, cv=3, n_jobs=2).min() == 1
    pipeline = make_pipeline(PatternFeatures(k=3), LogisticRegression())
    search = GridSearchCV(pipeline, {"patternfeatures__max_length": [1, 2]}, cv=3).fit(*labelled)
    assert search.best_score_ == 1
    assert "a > b" in search.best_estimator_[0].get_feature_names_out()


def test_features_of_one_column_stand_beside_others(labelled):
    cases, labels = labelled
    frame = pd.DataFrame({"events": cases, "age": range(len(cases))})
    features = (PatternFeatures(patterns=["a > b"]), "events")
    columns = make_column_transformer(features, remainder="passthrough")
    table = columns.set_output(transform="pandas").fit_transform(frame)
    assert list(table["patternfeatures__a > b"]) == labels


@pytest.mark.parametrize("form", ["rules", "scorecard"])
def test_chances_follow_the_order_of_the_classes(labelled, form):
    cases, labels = labelled
    names = np.array(["zebra", "ant"])[labels]
    classifier = SequenceClassifier(form).fit(cases, names)
    assert list(classifier.classes_[classifier.predict_proba(cases).argmax(axis=1)]) == list(names)


def test_weights_decide_a_contested_case():
    cases, labels = [["a"]] * 300 + [["b"]] * 300, [1] * 200 + [0] * 400

    def prediction(classifier, weights=None):
        return classifier.fit(cases, labels, weights).predict([["a"]])[0]

    assert prediction(SequenceClassifier()) == 1
    assert prediction(SequenceClassifier(), [1] * 200 + [8] * 100 + [0.01] * 300) == 0
    assert prediction(SequenceClassifier(class_weight={0: 0.01, 1: 1})) == 1
