"""Sparse rows of integers over columns that take integer values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.network.batches import stretches
from cpcompare.search.propagate.network.network import Truths

Reals: TypeAlias = NDArray[np.float64]


class Ends(NamedTuple):
    """The least and the greatest value of each column, or of each row."""

    least: Words
    greatest: Words

    @property
    def magnitudes(self) -> Reals:
        return np.maximum(1.0, np.maximum(-self.least, self.greatest))

    def copy(self) -> "Ends":
        return Ends(self.least.copy(), self.greatest.copy())

    def at(self, places: Any) -> "Ends":
        return Ends(self.least[places], self.greatest[places])

    def followed_by(self, other: "Ends") -> "Ends":
        return Ends(*map(np.concatenate, zip(self, other, strict=True)))


def added_by(keys: Words, values: Any, size: int) -> Any:
    """Unlike `bincount`, it keeps integers exact."""
    totals = np.zeros(size, values.dtype)
    np.add.at(totals, keys, values)
    return totals


@dataclass(frozen=True)
class Matrix:
    """Its cells ascend by row and then by column."""

    height: int
    rows: Words
    columns: Words
    factors: Words

    @classmethod
    def of(cls, height: int, rows: Words, columns: Words, factors: Words) -> "Matrix":
        """From cells in any order. Those in one place are added up."""
        order = np.argsort(places := rows << 32 | columns, kind="stable")
        firsts = np.flatnonzero(np.diff(places[order], prepend=-1))
        totals, own = np.add.reduceat(factors[order], firsts), order[firsts]
        return cls(height, rows[own], columns[own], totals).only(totals != 0)

    @classmethod
    def picking(cls, columns: Words, factors: Any = 1) -> "Matrix":
        """With one cell in each row."""
        return cls(len(columns), np.arange(len(columns)), columns, factors * np.ones_like(columns))

    @cached_property
    def starts(self) -> Words:
        return np.searchsorted(self.rows, np.arange(self.height + 1))

    @cached_property
    def lengths(self) -> Words:
        return np.diff(self.starts)

    @cached_property
    def norms(self) -> Reals:
        return np.sqrt(self.by_row(self.factors.astype(float) ** 2))  # type: ignore[no-any-return]

    def by_row(self, values: Any, operation: np.ufunc = np.add) -> Any:
        """Given a value for each cell. An empty row gets 0."""
        results, is_filled = np.zeros(self.height, values.dtype), self.lengths > 0
        results[is_filled] = operation.reduceat(values, self.starts[:-1][is_filled])
        return results

    def times(self, values: Any) -> Any:
        return self.by_row(self.factors * values[self.columns])

    def after(self, weights: "Matrix") -> "Matrix":
        """The sums of its rows that each row of the weights describes."""
        cells, owners = stretches(self.starts[weights.columns], self.lengths[weights.columns])
        factors = weights.factors[owners] * self.factors[cells]
        return Matrix.of(weights.height, weights.rows[owners], self.columns[cells], factors)

    def least(self, ends: Ends) -> Words:
        return -self.with_factors(-self.factors).most(ends)

    def most(self, ends: Ends) -> Words:
        """That each row can add up to."""
        return self.by_row(np.maximum(*(self.factors * end for end in ends.at(self.columns))))  # type: ignore[no-any-return]

    def with_factors(self, factors: Words) -> "Matrix":
        return Matrix(self.height, self.rows, self.columns, factors)

    def only(self, is_kept: Any) -> "Matrix":
        """Some of its cells."""
        return Matrix(self.height, self.rows[is_kept], self.columns[is_kept], self.factors[is_kept])

    def at(self, rows: Words) -> "Matrix":
        cells, owners = stretches(self.starts[rows], self.lengths[rows])
        return Matrix(len(rows), owners, self.columns[cells], self.factors[cells])

    def plus(self, other: "Matrix") -> "Matrix":
        pairs = (self.rows, other.rows), (self.columns, other.columns), (self.factors, other.factors)
        return Matrix.of(self.height, *map(np.concatenate, pairs))

    def followed_by(self, other: "Matrix") -> "Matrix":
        pairs = (self.rows, other.rows + self.height), (self.columns, other.columns), (self.factors, other.factors)
        return Matrix(self.height + other.height, *map(np.concatenate, pairs))


class Rows(NamedTuple):
    """The sum of each lies within its limits."""

    matrix: Matrix
    limits: Ends

    @classmethod
    def at_most(cls, matrix: Matrix, most: Words, ends: Ends) -> "Rows":
        return cls(matrix, Ends(matrix.least(ends), most))

    def reaches(self, ends: Ends) -> Reals:
        """No part of a row's sum, with its limit, has a greater magnitude."""
        magnitudes = abs(self.matrix.factors) * ends.magnitudes[self.matrix.columns]
        return self.matrix.by_row(magnitudes) + self.limits.magnitudes  # type: ignore[no-any-return]

    def within(self, ends: Ends) -> tuple["Rows", Truths]:
        """Without the columns that are fixed, and whether the others can still break each."""
        is_fixed = (ends.least == ends.greatest)[self.matrix.columns]
        matrix, shifts = self.matrix.only(~is_fixed), self.matrix.only(is_fixed).times(ends.least)
        least, greatest = (limit - shifts for limit in self.limits)
        can_break = (matrix.least(ends) < least) | (matrix.most(ends) > greatest)
        return Rows(matrix, Ends(least, greatest)), can_break & (matrix.lengths > 0)

    def at(self, rows: Words) -> "Rows":
        return Rows(self.matrix.at(rows), self.limits.at(rows))

    def followed_by(self, other: "Rows") -> "Rows":
        return Rows(self.matrix.followed_by(other.matrix), self.limits.followed_by(other.limits))


def tightened(matrix: Matrix, most: Words, ends: Ends) -> tuple[Matrix, Words]:
    """The inequalities that can be broken, with the same integer solutions and smaller coefficients."""
    excesses = matrix.most(ends) - most
    kept = np.flatnonzero((excesses > 0) & (matrix.lengths > 0))
    matrix, excesses = matrix.at(kept), excesses[kept]
    matrix = matrix.with_factors(np.clip(matrix.factors, -excesses[matrix.rows], excesses[matrix.rows]))
    most, divisors = matrix.most(ends) - excesses, matrix.by_row(abs(matrix.factors), np.gcd)
    return matrix.with_factors(matrix.factors // divisors[matrix.rows]), most // divisors


def merged(matrix: Matrix, most: Words, ends: Ends) -> Rows:
    """Inequalities that have the same terms, or the opposite ones, become one row. None is empty."""
    signs = np.sign(matrix.factors[matrix.starts[:-1]])
    matrix = matrix.with_factors(matrix.factors * signs[matrix.rows])
    marks = matrix.times(np.random.default_rng(0).integers(2**62, size=len(ends.least)))
    _, firsts, numbers = np.unique(marks, return_index=True, return_inverse=True)
    own, twins = np.arange(matrix.height), firsts[numbers]
    twins = np.where(matrix.lengths[twins] == matrix.lengths, twins, own)
    copy = matrix.at(twins)  # since equal marks prove nothing
    differs = matrix.by_row((copy.columns != matrix.columns) | (copy.factors != matrix.factors), np.logical_or)
    twins = np.where(differs, own, twins)
    rows = Rows.at_most(matrix, matrix.most(ends), ends)
    np.minimum.at(rows.limits.greatest, twins[signs > 0], most[signs > 0])
    np.maximum.at(rows.limits.least, twins[signs < 0], -most[signs < 0])
    np.minimum(*rows.limits, out=rows.limits.least)  # a contradiction is left to the propagators
    return rows.at(np.flatnonzero(twins == own))
