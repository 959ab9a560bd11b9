\name{pykeras3r-package}
\alias{pykeras3r}
\alias{pykeras3r-package}
\docType{package}
\title{Text classification, with one model file for R and Python}
\description{
Start with \code{\link{text_classifier}}, which needs only texts and labels, or build a network of your own from
\code{\link{layer_text_vectorization}} and \code{\link{keras_model_sequential}}. \code{\link{classify}} labels new
texts, and \code{\link{save_model}} writes a file that both languages read.
}
\section{Python}{
The first call starts Python, and reticulate installs what it needs. To use an environment of your own, set
\code{RETICULATE_PYTHON} before that call.
}
\section{Values}{
Texts are character vectors, in which \code{NA} is a missing text. Labels are factors, or character, logical or whole
number vectors, and are matched to a model's classes by name. Positions and epochs count from 1.

Models, vectorizers and datasets can be kept with \code{\link{saveRDS}} or in a workspace, and sent to other R
processes. \code{\link{set.seed}} makes a run repeatable. Errors have the class \code{pykeras3r_error}, and warnings
the class \code{pykeras3r_warning}.
}
