"""All that imports Keras: the catalog of stock parts, building, running, training and saving networks."""
