"""Pretrained sentence encoders: fetching, describing and running them, and the classifier built on them."""
