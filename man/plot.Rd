\name{plot.pykeras3r_report}
\alias{plot}
\alias{plot.pykeras3r_report}
\alias{plot.pykeras3r_history}
\alias{plot.pykeras3r_scores}
\alias{plot.pykeras3r_model}
\title{Draw a model's layers, a training history, the result of evaluate, or a report}
\description{
A model gives a diagram of its layers. A history gives learning curves, the result of \code{evaluate} a donut of its accuracy, and a report bars or a
grid. Type shrinks so that many class names fit the open device; \code{path} writes the plot at its full size.
}
\usage{
\method{plot}{pykeras3r_report}(x, ..., metrics = NULL, path = NULL)
\method{plot}{pykeras3r_history}(x, ..., metrics = NULL, path = NULL)
\method{plot}{pykeras3r_scores}(x, ..., metrics = NULL, path = NULL)
\method{plot}{pykeras3r_model}(x, ..., path = to_file, to_file = NULL)
}
\arguments{
\item{x}{A model, or the result of \code{\link{fit}}, \code{\link{evaluate}}, \code{\link{confusion_matrix}},
\code{\link{classification_report}} or \code{\link{text_stats}}. A report's rows may have been chosen or sorted.}
\item{...}{Not used.}
\item{metrics}{The panels to draw, such as \code{"loss"} or \code{"f1"}; of \code{text_stats}, \code{"texts"},
\code{"tokens"} or \code{"unknown"}. By default all, but of \code{evaluate} the accuracy.}
\item{path}{A \file{.png}, \file{.svg}, \file{.pdf} or \file{.jpg} file to write.}
\item{to_file}{The name of \code{path} in keras3.}
}
\value{
A ggplot, which can be added to. With \code{path} it is returned invisibly.
}
\examples{
text_dataset_sample() |> text_stats() |> plot(path = tempfile(fileext = ".png"))
}
