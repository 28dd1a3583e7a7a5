"""Check the results and claims of lecture 7, on partial dependence, ICE and SHAP."""

import numpy as np
from pytest import approx


def test_partial_dependence_formula_matches_sklearn(lecture):
    assert lecture["by_formula"] == approx(lecture["by_library['average'][0]"])
    assert lecture["np.ptp(binned['medv'])"] > 1.5 * lecture["np.ptp(by_formula)"]


def test_shap_values_sum_to_predictions(lecture):
    predicted = lecture["model.predict(X)"]
    assert lecture["rebuilt"] == approx(predicted)
    assert lecture["explanation.base_values.mean()"] == approx(predicted.mean())
    total = lecture["wage_explanation.base_values + wage_explanation.values.sum(axis=1)"]
    assert total == approx(lecture["wages.predict(some)"], abs=1e-4)


def test_shap_values_match_description_of_plots(lecture):
    assert lecture["X.columns[explanation.values[0].argmax()]"] == "lstat"
    assert lecture["some.iloc[0][['education', 'experience']].to_list()"] == [16, 6]
    shap_values = lecture["pd.DataFrame(wage_explanation.values, some.index, some.columns)"]
    assert (shap_values.iloc[0].idxmax(), shap_values.iloc[0].idxmin()) == (
        "education",
        "experience",
    )
    some = lecture["some"]
    assert shap_values.loc[some["parttime_yes"] == 1, "parttime_yes"].max() < -0.5
    assert shap_values.loc[some["ethnicity_afam"] == 1, "ethnicity_afam"].max() < 0
    young = some["experience"] == 2
    full_time, part_time = shap_values.loc[young, "experience"].groupby(some["parttime_yes"]).mean()
    assert part_time > full_time


def test_boosting_fits_slightly_better_than_mincer_equation(lecture):
    assert 0 < lecture["fit['Boosting'] - fit['Mincer']"] < 0.03
    experience, education = lecture["profiles['experience'], profiles['education']['Boosting']"]
    early_growth = experience.loc[5] - experience.loc[0]
    assert early_growth["Boosting"] > early_growth["Mincer"]
    assert experience.loc[32, "Boosting"] < experience.loc[32, "Mincer"]
    assert education[8] - education[4] < (education[12] - education[8]) / 2


def test_partial_dependence_inherits_omitted_variable_bias(lecture):
    assert lecture["apparent_return"] == approx(0.3 * 2 / 5, abs=0.01)


def test_stumps_give_parallel_ice_curves(lecture):
    centred = lecture["centred"]
    assert np.ptp(centred) > 5
    assert np.ptp(centred, axis=0).max() < 1e-4
