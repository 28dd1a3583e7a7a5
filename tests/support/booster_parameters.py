"""Every parameter of the boosting libraries, classified as handled, refused or irrelevant.

Values that refer to columns suit `make_booster_table`. A parameter with an empty list of values
is not drawn: it is an alias, or it depends on other parameters or on files.
"""

import numpy as np
from sklearn._loss import HalfBinomialLoss, HalfSquaredError
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from support.parameters import ParameterTable


def extend_table(table, handled=None, refused=None):
    """Return `table` with more parameters, or with other values for some of them."""
    return ParameterTable(
        table.handled | (handled or {}), table.refused | (refused or {}), table.irrelevant
    )


def compute_custom_gradients(y, scores):
    return scores - y, np.ones_like(scores)


_GRADIENT_BOOSTING = ParameterTable(
    handled={
        "ccp_alpha": [0.001],
        "learning_rate": [0.02, 1.0],
        "max_depth": [1, None],
        "max_features": ["sqrt", 0.5],
        "max_leaf_nodes": [2, 6],
        "min_impurity_decrease": [0.5],
        "min_samples_leaf": [10],
        "min_samples_split": [30, 500],
        "min_weight_fraction_leaf": [0.1],
        "n_estimators": [1, 6],
        "n_iter_no_change": [1],
        "random_state": [7],
        "subsample": [0.6],
        "tol": [0.05],
        "validation_fraction": [0.3],
        "warm_start": [True],
    },
    irrelevant={"criterion", "verbose"},
)
GRADIENT_BOOSTING_REGRESSOR = extend_table(
    _GRADIENT_BOOSTING,
    {
        "alpha": [0.3],
        "init": ["zero", DummyRegressor(strategy="median")],
        "loss": ["absolute_error", "huber", "quantile"],
    },
    {"init": [Ridge()]},
)
GRADIENT_BOOSTING_CLASSIFIER = extend_table(
    _GRADIENT_BOOSTING,
    {"init": ["zero", DummyClassifier()], "loss": ["exponential"]},
    {"init": [LogisticRegression(), DummyClassifier(strategy="stratified")]},
)

_HISTOGRAM_BOOSTING = ParameterTable(
    handled={
        "categorical_features": [["count", "region", "sex"]],
        "early_stopping": [True],
        "interaction_cst": ["pairwise", "no_interactions"],
        "l2_regularization": [5.0],
        "learning_rate": [0.02, 0.7],
        "max_bins": [8],
        "max_depth": [1, 3],
        "max_features": [0.5],
        "max_iter": [1, 6],
        "max_leaf_nodes": [2, None],
        "min_samples_leaf": [1, 500],
        "monotonic_cst": [{"tenths": 1}],
        "n_iter_no_change": [1],
        "random_state": [7],
        "scoring": [None],
        "tol": [0.05],
        "validation_fraction": [0.3, None],
        "warm_start": [True],
    },
    irrelevant={"verbose"},
)
HISTOGRAM_BOOSTING_REGRESSOR = extend_table(
    _HISTOGRAM_BOOSTING,
    {"loss": ["absolute_error", "gamma", "poisson", "quantile"], "quantile": [0.2]},
    {"loss": [HalfSquaredError()]},
)
HISTOGRAM_BOOSTING_CLASSIFIER = extend_table(
    _HISTOGRAM_BOOSTING, {"class_weight": ["balanced"]}, {"loss": [HalfBinomialLoss()]}
)

_XGBOOST = ParameterTable(
    handled={
        "base_score": [0.3],
        "booster": ["gbtree"],
        "callbacks": [],
        "colsample_bylevel": [0.6],
        "colsample_bynode": [0.6],
        "colsample_bytree": [0.6],
        "early_stopping_rounds": [1],
        "enable_categorical": [True],
        "eval_metric": [],
        "feature_types": [[*"qqcqqqqcc"]],
        "feature_weights": [np.arange(1.0, 10)],
        "gamma": [0.3, 1000],
        "grow_policy": ["lossguide"],
        "interaction_constraints": [[["smooth", "flag"], ["tenths", "region"]]],
        "learning_rate": [0.02, 1.0],
        "max_bin": [8],
        "max_cat_threshold": [2],
        "max_cat_to_onehot": [1, 10],
        "max_delta_step": [0.2],
        "max_depth": [1, 3],
        "max_leaves": [4],
        "min_child_weight": [0, 8],
        "missing": [0, 3],
        "monotone_constraints": [{"tenths": 1}],
        "multi_strategy": ["one_output_per_tree"],
        "n_estimators": [1, 6],
        "num_parallel_tree": [1],
        "random_state": [7],
        "reg_alpha": [0.5],
        "reg_lambda": [0.01, 20],
        "sampling_method": ["gradient_based"],
        "subsample": [0.6],
        "tree_method": ["approx"],
    },
    refused={"booster": ["dart", "gblinear"], "num_parallel_tree": [2]},
    irrelevant={"device", "importance_type", "n_jobs", "validate_parameters", "verbosity"},
)
XGBOOST_REGRESSOR = extend_table(
    _XGBOOST,
    {
        "objective": [
            *("reg:absoluteerror", "reg:quantileerror", "reg:pseudohubererror"),
            *("count:poisson", "reg:gamma", "reg:tweedie"),
        ]
    },
    {
        "objective": ["reg:squaredlogerror", "survival:cox", compute_custom_gradients],
        "scale_pos_weight": [2],
    },
)
XGBOOST_CLASSIFIER = extend_table(
    _XGBOOST,
    {"objective": ["reg:logistic"], "scale_pos_weight": [4]},
    {
        "multi_strategy": ["multi_output_tree"],
        "objective": ["binary:hinge", "binary:logitraw", "rank:pairwise", "reg:squarederror"],
    },
)
# The other keys of `Booster.save_config`, which the estimators take as keyword arguments.
XGBOOST_CONFIGURATION = ParameterTable(
    handled={
        "huber_slope": [0.3],
        "quantile_alpha": [0.8],
        "tweedie_variance_power": [1.2],
        # These are aliases, or they affect only which trees are grown.
        **{name: [] for name in ("alpha", "eta", "lambda", "min_split_loss", "seed")},
        **{name: [] for name in ("process_type", "refresh_leaf", "seed_per_iteration", "updater")},
        **{name: [] for name in ("boost_from_average", "num_class", "num_feature", "num_trees")},
    },
    refused={"num_target": [], "one_drop": [1], "quantile_alpha": [], "rate_drop": [0.5]},
    irrelevant={
        *("debug_synchronize", "disable_default_eval_metric", "fail_on_invalid_gpu_id", "name"),
        *("max_cached_hist_node", "nthread", "rng_state", "sparse_threshold"),
        *("specified_updater", "updater_seq"),
        # These apply only with dropout.
        *("normalize_type", "sample_type", "skip_drop"),
    },
)

_LIGHTGBM = ParameterTable(
    handled={
        "boosting_type": ["gbdt"],
        "colsample_bytree": [0.6],
        "learning_rate": [0.02, 1.0],
        "max_depth": [1, 3],
        "min_child_samples": [1, 30],
        "min_child_weight": [2],
        "min_split_gain": [0.3, 1000],
        "n_estimators": [1, 6],
        "num_leaves": [2, 6],
        "random_state": [7],
        "reg_alpha": [0.5],
        "reg_lambda": [20],
        "subsample": [0.6],
        "subsample_for_bin": [60],
        "subsample_freq": [1],
    },
    refused={"boosting_type": ["dart", "rf"]},
    irrelevant={"importance_type", "n_jobs"},
)
LIGHTGBM_REGRESSOR = extend_table(
    _LIGHTGBM,
    {
        "objective": [
            "rmse",
            "l1",
            "huber",
            "fair",
            "quantile",
            "mape",
            "poisson",
            "gamma",
            "tweedie",
        ]
    },
    {"class_weight": ["balanced"], "objective": ["cross_entropy_lambda", compute_custom_gradients]},
)
LIGHTGBM_CLASSIFIER = extend_table(
    _LIGHTGBM,
    {"class_weight": ["balanced", {0: 3}], "objective": ["xentropy"]},
    {"objective": ["regression"]},
)
# The other parameters of a saved model, which the estimators take as keyword arguments.
LIGHTGBM_CONFIGURATION = ParameterTable(
    handled={
        "alpha": [0.3],
        "bagging_seed": [7],
        "boost_from_average": [False],
        "cat_l2": [0],
        "cat_smooth": [0.1],
        "categorical_feature": [],
        "cegb_penalty_feature_coupled": [[0.1] * 9],
        "cegb_penalty_feature_lazy": [[0.001] * 9],
        "cegb_penalty_split": [0.001],
        "cegb_tradeoff": [0.5],
        "data_random_seed": [7],
        "data_sample_strategy": ["goss"],
        "early_stopping_min_delta": [0.01],
        "early_stopping_round": [1],
        "enable_bundle": [False],
        "extra_seed": [7],
        "extra_trees": [True],
        "fair_c": [0.3],
        "feature_contri": [[0.1, *[1] * 8]],
        "feature_fraction_bynode": [0.6],
        "feature_fraction_seed": [7],
        "feature_pre_filter": [False],
        "first_metric_only": [True],
        "interaction_constraints": [[[0, 3], [1, 7]]],
        "is_unbalance": [],
        "max_bin": [8],
        "max_bin_by_feature": [[2, *[10] * 8]],
        "max_cat_threshold": [1],
        "max_cat_to_onehot": [1, 10],
        "max_delta_step": [0.2],
        "metric": [],
        "min_data_in_bin": [1],
        "min_data_per_group": [1],
        "monotone_constraints": [[0, 1, *[0] * 7]],
        "monotone_constraints_method": ["intermediate"],
        "monotone_penalty": [1],
        "multi_error_top_k": [2],
        "num_class": [],
        "num_grad_quant_bins": [8],
        "other_rate": [0.3],
        "path_smooth": [5],
        "poisson_max_delta_step": [0.2],
        "quant_train_renew_leaf": [True],
        "reg_sqrt": [True],
        "scale_pos_weight": [4],
        "sigmoid": [0.5, 2],
        "stochastic_rounding": [False],
        "top_rate": [0.4],
        "tweedie_variance_power": [1.2],
        "use_missing": [False],
        "use_quantized_grad": [True],
        "zero_as_missing": [True],
        # These affect only which trees are grown.
        **{name: [] for name in ("forcedbins_filename", "forcedsplits_filename")},
        **{name: [] for name in ("neg_bagging_fraction", "pos_bagging_fraction")},
    },
    refused={"linear_tree": [True], "pred_early_stop": [True]},
    irrelevant={
        # These apply only to a refused kind of model: dart, linear trees or ranking.
        *("drop_rate", "drop_seed", "max_drop", "skip_drop", "uniform_drop", "xgboost_dart_mode"),
        *("linear_lambda", "bagging_by_query", "eval_at", "label_gain", "objective_seed"),
        *("lambdarank_norm", "lambdarank_position_bias_regularization"),
        "lambdarank_truncation_level",
        # Data files and the command line.
        *("data", "valid", "header", "label_column", "weight_column", "group_column", "two_round"),
        *("ignore_column", "parser_config_file", "precise_float_parser", "refit_decay_rate"),
        # Hardware, memory and distributed training.
        *("device_type", "gpu_device_id", "gpu_device_id_list", "gpu_platform_id", "gpu_use_dp"),
        *("num_gpu", "deterministic", "force_col_wise", "force_row_wise", "histogram_pool_size"),
        *("is_enable_sparse", "tree_learner", "top_k", "pre_partition", "num_machines", "machines"),
        *("local_listen_port", "machine_list_filename", "time_out"),
        # Reports.
        *("auc_mu_weights", "saved_feature_importance_type", "verbosity"),
    },
)
