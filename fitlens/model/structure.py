"""Puts a design together with what is assumed of its errors: weights, or a correlation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitlens.errors import InputError
from fitlens.model.correlation import AR1, Autoregression, autoregression, known_covariance
from fitlens.model.design import Design, Structure, build_design
from fitlens.model.formula import Formula
from fitlens.model.syntax import Node
from fitlens.model.weights import given_weights, is_staged, parse_weights, with_estimated_weights
from fitlens.words import find, listing


def structure_for(
    columns: list[str], weights: str | None, ar1: str | None, order: str | None, covariance: object
) -> Structure:
    chosen = {"weights": weights, "AR(1) errors": ar1, "a covariance matrix": covariance}
    if len(given := [name for name, value in chosen.items() if value is not None]) > 1:
        raise InputError(f"A model cannot have both {listing(given)}. Remove one.")
    return Structure(
        None if weights is None else parse_weights(weights, columns),
        None if ar1 is None else find(str(ar1), AR1, "AR(1) method"),
        None if order is None else find(str(order), columns, "column"),
        None if covariance is None else np.array(covariance),
    )


def prepare(
    data: pd.DataFrame,
    formula: Formula,
    structure: Structure,
    excluded: np.ndarray,
    levels: dict[Node, list[str]] | None = None,
) -> Design:
    """The design for the rows not `excluded`. `levels` fixes the order of some factors' levels."""
    node = structure.weights
    if node and not is_staged(node, data):
        design = build_design(data, formula, structure, excluded, given_weights(node, data, excluded), levels)
        return replace(design, weigh=lambda rows: given_weights(node, rows, np.ones(len(rows), bool)))
    design = build_design(data, formula, structure, excluded, None, levels)
    used = design.usable & ~excluded
    if node:
        return replace(with_estimated_weights(node, design, used), estimated=True)
    if structure.ar1:
        return autoregression(design, used, structure.ar1, structure.order)(design)
    return design if structure.covariance is None else known_covariance(structure.covariance, used)(design)


def method(design: Design) -> str:
    """How the model is fitted, in words."""
    if isinstance(design.whitening, Autoregression):
        order = f", in order of {design.structure.order}" if design.structure.order else ""
        return f"AR(1) errors by {AR1[str(design.structure.ar1)]} (ρ = {design.whitening.rho:.3f}{order})"
    if design.whitening:
        return "Generalized least squares, with a given covariance matrix"
    return (
        f"Least squares weighted by {design.weights_name}"
        if design.weights_name
        else "Ordinary least squares"
    )
