"""A pretrained transformer as Keras layers, and its fine-tuning."""
