"""The back end for nodes, which samples a whole path where the gas and the objects are."""
