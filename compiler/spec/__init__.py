"""Syntax trees to a bundle, and what a bundle is made of: words, forms of values, templates."""
