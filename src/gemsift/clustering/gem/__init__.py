"""GEM: mixtures of Gaussians and categories, fitted by tempered stochastic EM."""
