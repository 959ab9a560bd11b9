# R for the tests, on a machine that has none. tools/find_r.sh uses it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.5
  - pandoc
  - r-callr
  - r-data.table
  - r-generics
  - r-ggplot2
  - r-knitr
  - r-lintr
  - r-magrittr
  - r-matrix
  - r-mirai
  - r-parsnip
  - r-pkgload
  - r-remotes
  - r-reticulate>=1.41
  - r-rmarkdown
  - r-tensorflow
  - r-testthat>=3.2
  - r-tibble
  - r-tune
  - r-withr
  - r-zeallot
