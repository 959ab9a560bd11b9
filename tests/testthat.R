library(testthat)
library(pykeras3r)

test_check("pykeras3r")
