"""The classifiers of the two papers, which are fitted on a spec's own examples."""
