"""Out-of-bag error, bootstrap samples and the variance of an average of trees."""
