"""From layers to a model: symbolic tensors, functional and sequential models."""
