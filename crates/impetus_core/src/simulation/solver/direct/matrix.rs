//! Sparse block LDLᵀ factorisation, with a 6 by 6 block for each body (Davis 2006, "Direct Methods
//! for Sparse Linear Systems").
//!
//! Bodies are numbered in their order of elimination. The matrix is positive definite, so it needs no
//! pivoting, and the same input always takes the same operations. It is in `f64`, because a
//! constraint's weight dwarfs the masses that it is added to.

use std::ops::{Deref, DerefMut};

use crate::simulation::assemblies::Pattern;

/// Three linear components, then three angular ones.
pub type Vector = [f64; 6];
pub type Block = [Vector; 6];
/// One number for each right-hand side. Four fill a register, and so cost no more than one.
pub type Columns = [f64; 4];

/// One body's part of all right-hand sides, or of all solutions. It is aligned, since a register that is stored
/// across two cache lines is slow to read back.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Vectors(pub [Columns; 6]);

impl Deref for Vectors {
    type Target = [Columns; 6];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Vectors {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The diagonal is raised by this fraction, which outweighs the rounding of a factorisation.
pub const ROUNDING: f64 = 1e-14;

#[derive(Clone, Default)]
pub struct Matrix {
    pub diagonal: Vec<Block>,
    /// The blocks right of the diagonal, as the [`Pattern`] lists them.
    pub upper: Vec<Block>,
    /// A lower bound for each pivot, until [`Self::factor`] puts the pivot's inverse here.
    pub pivots: Vec<Vector>,
}

#[inline(always)]
pub fn add_scaled<const N: usize>(to: &mut [f64; N], from: &[f64; N], factor: f64) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += from * factor;
    }
}

/// Adds `factor · column · rowᵀ`.
#[inline(always)]
pub fn add_outer<const N: usize>(to: &mut [[f64; N]], column: &[f64], row: &[f64; N], factor: f64) {
    let mut scaled = *row;
    for entry in &mut scaled {
        *entry *= factor;
    }
    for (to, &entry) in to.iter_mut().zip(column) {
        add_scaled(to, &scaled, entry);
    }
}

/// Adds `factor · row · rowᵀ` to a diagonal block, of which only the upper triangle is ever read. The row is zero
/// before `FIRST`.
#[inline(always)]
pub fn add_upper<const FIRST: usize>(to: &mut Block, row: &Vector, factor: f64) {
    let [a, b, rest @ ..] = *row;
    let scaled = rest.map(|it| it * factor);
    for (index, ([left, right, tail @ ..], &entry)) in
        to.iter_mut().zip(row).enumerate().skip(FIRST)
    {
        if index < 2 {
            (*left, *right) = (*left + a * factor * entry, *right + b * factor * entry);
        }
        add_scaled(tail, &scaled, entry);
    }
}

/// `rowᵀ · vectors`.
#[inline(always)]
pub fn dot(row: &Vector, vectors: &Vectors) -> Columns {
    // Two sums, which need not wait for each other.
    let (mut along, mut about) = ([0.0; 4], [0.0; 4]);
    for i in 0..3 {
        add_scaled(&mut along, &vectors[i], row[i]);
        add_scaled(&mut about, &vectors[i + 3], row[i + 3]);
    }
    add_scaled(&mut along, &about, 1.0);
    along
}

/// Forward substitution within one body: multiplies `rows` by `L⁻¹`. `factors` holds `Lᵀ`.
#[inline(always)]
fn eliminate<const N: usize>(rows: &mut [[f64; N]; 6], factors: &Block) {
    let mut own = *rows;
    for k in 0..5 {
        let above = own[k];
        for r in k + 1..6 {
            add_scaled(&mut own[r], &above, -factors[k][r]);
        }
    }
    *rows = own;
}

/// One step of LDLᵀ within a body's block. With a constant index, the loops unroll and nothing is copied.
#[inline(always)]
fn pivot_on<const K: usize>(block: &mut Block, pivots: &mut Vector) {
    let row = block[K];
    let inverse = 1.0
        / if row[K] > pivots[K] {
            row[K]
        } else {
            pivots[K]
        };
    pivots[K] = inverse;
    for r in K + 1..6 {
        block[K][r] = row[r] * inverse;
        for c in r..6 {
            block[r][c] -= row[c] * inverse * row[r];
        }
    }
}

impl Matrix {
    pub fn clear(&mut self, pattern: &Pattern) {
        self.diagonal.clear();
        self.pivots.clear();
        self.upper.clear();
        self.upper.resize(pattern.block_count(), Block::default());
    }

    /// Afterwards the upper triangles of the diagonal blocks hold `Lᵀ`, and the others `D Lᵀ`.
    #[inline(always)]
    pub fn factor(&mut self, pattern: &Pattern) {
        for block in &mut self.diagonal {
            for (k, row) in block.iter_mut().enumerate() {
                row[k] *= 1.0 + ROUNDING;
            }
        }
        for body in 0..self.diagonal.len() {
            let (own, inverses) = (&mut self.diagonal[body], &mut self.pivots[body]);
            pivot_on::<0>(own, inverses);
            pivot_on::<1>(own, inverses);
            pivot_on::<2>(own, inverses);
            pivot_on::<3>(own, inverses);
            pivot_on::<4>(own, inverses);
            pivot_on::<5>(own, inverses);
            let inverses = *inverses;

            let blocks = pattern.blocks_of(body);
            for block in &mut self.upper[blocks.clone()] {
                eliminate(block, &self.diagonal[body]);
            }
            // The Schur complement: eliminating this body couples its later neighbours to each other.
            for first in blocks.clone() {
                let (neighbour, mut left) = (pattern.neighbour(first), Block::default());
                for k in 0..6 {
                    add_scaled(&mut left[k], &self.upper[first][k], -inverses[k]);
                }
                add_product(&mut self.diagonal[neighbour], &left, &self.upper[first]);
                let mut target = pattern.blocks_of(neighbour).start;
                for second in first + 1..blocks.end {
                    while pattern.neighbour(target) != pattern.neighbour(second) {
                        target += 1;
                    }
                    let right = self.upper[second];
                    add_product(&mut self.upper[target], &left, &right);
                }
            }
        }
    }

    /// Turns right-hand sides into solutions, by substituting forwards and then back.
    #[inline(always)]
    pub fn solve(&self, pattern: &Pattern, vectors: &mut [Vectors]) {
        for (body, (factors, inverses)) in self.diagonal.iter().zip(&self.pivots).enumerate() {
            let mut own = vectors[body];
            eliminate(&mut own, factors);
            vectors[body] = own;
            for (entry, inverse) in own.iter_mut().zip(inverses) {
                for number in entry {
                    *number *= -inverse;
                }
            }
            for block in pattern.blocks_of(body) {
                add_product(
                    &mut vectors[pattern.neighbour(block)],
                    &self.upper[block],
                    &own,
                );
            }
        }
        for (body, (factors, inverses)) in self.diagonal.iter().zip(&self.pivots).enumerate().rev()
        {
            let mut own = vectors[body];
            for block in pattern.blocks_of(body) {
                let solved = &vectors[pattern.neighbour(block)];
                for (entry, row) in own.iter_mut().zip(&self.upper[block]) {
                    add_scaled(entry, &dot(row, solved), -1.0);
                }
            }
            for k in (0..6).rev() {
                let mut entry = [0.0; 4];
                add_scaled(&mut entry, &own[k], inverses[k]);
                for r in (k + 1..6).rev() {
                    add_scaled(&mut entry, &own[r], -factors[k][r]);
                }
                own[k] = entry;
            }
            vectors[body] = own;
        }
    }
}

/// Adds `leftᵀ · right`.
#[inline(always)]
fn add_product<const N: usize>(to: &mut [[f64; N]; 6], left: &Block, right: &[[f64; N]; 6]) {
    let right = *right;
    for (r, to) in to.iter_mut().enumerate() {
        let mut sum = *to;
        for k in 0..6 {
            add_scaled(&mut sum, &right[k], left[k][r]);
        }
        *to = sum;
    }
}
