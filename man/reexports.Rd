\name{reexports}
\alias{reexports}
\alias{\%>\%}
\alias{\%<-\%}
\alias{as_iterator}
\alias{iter_next}
\alias{tf}
\title{Pipes, iterators and TensorFlow}
\description{
\code{\%>\%} is the pipe of magrittr, and \code{\%<-\%} is the unpacking assignment of zeallot.
\code{as_iterator()} and \code{iter_next()} are those of reticulate, and go through a dataset a batch at a time.
\code{tf} is TensorFlow's Python module, which is imported when first used.
}
\examples{
c(texts, labels) \%<-\% iter_next(as_iterator(text_dataset_sample()))
texts[1]

clean <- function(text) tf$strings$regex_replace(tf$strings$lower(text), "[[:punct:]]", "")
layer_text_vectorization(standardize = clean) \%>\% adapt(texts) \%>\% get_vocabulary() \%>\% head()
}
