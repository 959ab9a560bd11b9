\name{tidiers}
\alias{augment}
\alias{tidy}
\alias{glance}
\alias{augment.pykeras3r_model}
\alias{tidy.pykeras3r_model}
\alias{glance.pykeras3r_model}
\title{A model's answers, features and facts as tidy tables}
\description{
The three verbs of broom, with the column names of tidymodels.
}
\usage{
\method{augment}{pykeras3r_model}(x, new_data, ...)
\method{tidy}{pykeras3r_model}(x, ...)
\method{glance}{pykeras3r_model}(x, ...)
}
\arguments{
\item{x}{A trained model, or the result of \code{\link{fit}}.}
\item{new_data}{A data frame, or texts.}
\item{...}{For \code{augment}, the \code{text} and \code{features} of \code{\link{classify}}, and \code{levels}:
those of the outcome, which the result then follows, with a probability of 0 for one that the model lacks.
For \code{tidy}, the \code{n} and \code{characters} of \code{\link{top_features}}.}
}
\value{
\code{augment} gives \code{new_data}, after the columns \code{.pred_class} and, with each class's probability,
\code{.pred_} and its name. \code{tidy} gives the \code{term}s that speak most for each \code{class}, with their
\code{estimate}. \code{glance} gives one row: the recipe, the model's size and threshold, and what training chose.
}
\examples{
reviews <- as.data.frame(text_dataset_sample())
model <- text_classifier() |> fit(reviews$text, reviews$label)
augment(model, head(reviews))
tidy(model, n = 3)
glance(model)
}
