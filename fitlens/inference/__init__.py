"""Tests, comparisons, selection and prediction from a fit."""
