\name{text_classification}
\alias{text_classification}
\alias{update.text_classification}
\alias{fit_text_classification}
\title{A text classifier for tidymodels}
\description{
A parsnip model whose engine is \code{\link{text_classifier}}. It learns from columns of texts, and from numbers,
logicals and categories beside them, with no preprocessing.
}
\usage{
text_classification(
  mode = "classification", engine = "pykeras3r", regularization = NULL,
  max_features = NULL
)
\method{update}{text_classification}(
  object, parameters = NULL, regularization = NULL, max_features = NULL,
  fresh = FALSE, ...
)
fit_text_classification(formula, data, weights = NULL, ..., verbose = 0)
}
\arguments{
\item{mode, engine}{There is one of each.}
\item{regularization}{How strongly weights are held back. By default it is chosen. \code{tune()} tries 0.1 to 32.}
\item{max_features}{The most words and n-grams to keep. \code{tune()} tries 1,000 to 1,000,000.}
\item{object}{A specification.}
\item{parameters}{A named list or a table of one row, with new values.}
\item{fresh}{Whether to drop the arguments that are not given.}
\item{formula, data, weights}{What parsnip passes to the engine.}
\item{..., verbose}{What \code{set_engine()} takes: the other arguments of \code{\link{text_classifier}}, such as
\code{recipe}, and those of \code{\link{fit}}, such as \code{text} and \code{class_weight}.}
}
\details{
Predictions have the outcome's levels, in their order. A level that training lacked has the probability 0.

Keep texts as strings, since a workflow turns a factor's new values into \code{NA}. For that, \code{add_recipe()}
needs \code{blueprint = hardhat::default_recipe_blueprint(strings_as_factors = FALSE)}.

\code{extract_fit_engine()} gives the model, for \code{\link{save_model}} and every other verb. Its file holds no step
of a workflow. \code{add_variables()} leaves all columns as they are, whereas \code{add_formula()} makes dummy columns
of logicals.
}
\value{
A model specification. \code{fit_text_classification}, which is there for parsnip to call, gives a trained model.
}
\examples{
if (requireNamespace("parsnip", quietly = TRUE)) {
  reviews <- as.data.frame(text_dataset_sample())
  fitted <- text_classification(regularization = 2) |> fit(label ~ text, data = reviews)
  augment(fitted, head(reviews))
}
}
