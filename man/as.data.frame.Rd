\name{as.data.frame.pykeras3r_dataset}
\alias{as.data.frame.pykeras3r_dataset}
\alias{as.data.frame.pykeras3r_history}
\title{A dataset or a history as a data frame}
\description{
Reads a whole dataset, in the order that \code{\link{predict}} and \code{\link{classify}} use, or lays out the scores
that \code{\link{fit}} recorded.
}
\usage{
\method{as.data.frame}{pykeras3r_dataset}(x, ...)

\method{as.data.frame}{pykeras3r_history}(x, ...)
}
\arguments{
\item{x}{A dataset, or the result of \code{fit()}.}
\item{...}{Not used.}
}
\value{
For a dataset, the columns \code{text}, \code{label} and \code{weight}, as far as it has them. For a history, a row
for each score of each epoch, with the columns \code{epoch}, \code{value}, \code{metric} and \code{data}.
}
\examples{
head(as.data.frame(text_dataset_sample()))
}
