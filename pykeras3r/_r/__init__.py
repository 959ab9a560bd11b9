"""The Python half of the R package. Nothing else imports it."""
