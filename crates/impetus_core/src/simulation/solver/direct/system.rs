//! The linear system of one assembly, for the change of its bodies' velocities.
//!
//! ```text
//! momentum   M Δv = Jᵀ λ
//! each row   λ = base_impulse + W (target - J (v + Δv))
//!
//! together   (M + Jᵀ W J) Δv = Jᵀ (base_impulse + W (target - J v))
//! ```
//!
//! This is the primal form: the unknowns are velocities, where the usual dual form `J M⁻¹ Jᵀ λ = b` has
//! impulses. The matrix stays positive definite when constraints are redundant, and a row can become active
//! or inactive without changing the sparsity pattern.

use glam::DVec3;

use super::matrix::{
    Block, Columns, Matrix, Vector, Vectors, add_outer, add_scaled, add_upper, dot,
};
use super::row_list::Rows;
use super::rows::{
    CURVATURE, Ends, HARD, Row, RowKind, VELOCITY, guess_active_set, is_passive, make_passive,
    update_active_set, update_passive,
};
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::assemblies::Pattern;
use crate::simulation::tuning::MAX_SOLVES;

/// In [`System::velocities`], the place of the last solve's result. The present velocity comes before it.
const LAST_SOLVED: usize = 1;

/// One body's block of `M`.
#[derive(Clone, Copy, Default)]
pub struct Inertia {
    pub mass: f64,
    /// The principal axes, in the world.
    pub axes: [DVec3; 3],
    /// The moments about them, without and with the inertia that geometric stiffness has added.
    pub own_moments: DVec3,
    pub moments: DVec3,
    /// The angular impulse that the added inertia gives the body, because their spins differ.
    pub added_impulse: DVec3,
    /// A weight on each world axis that is locked.
    pub axis_locks: Vector,
}

/// Working memory, which is used for one assembly after another.
#[derive(Clone, Default)]
pub struct System {
    pub inertias: Vec<Inertia>,
    /// For each body: `v`, and then the last solve's result. These are not right-hand-side columns. They
    /// only share the layout, so that one product gives a row's rate under both.
    pub velocities: Vec<Vectors>,
    pub rows: Rows,
    /// Whether some rows may be redundant, as in a loop.
    pub is_redundant: bool,
    /// `Δv`, for each body and column. It stays zero for a body that is not dynamic.
    pub changes: Vec<Vectors>,
    spare: Vec<Vectors>,
    matrix: Matrix,
}

/// A row, as its constraint describes it. [`Row`] explains the fields.
pub struct RowDef {
    /// In the order of its [`Ends`].
    pub jacobian: [Vector; 2],
    pub is_angular: bool,
    pub kind: RowKind,
    pub weight: f64,
    /// The `J v` that each column asks for.
    pub targets: Columns,
    /// For a unilateral row, a positive value is only a hint that it will be active.
    pub base_impulse: f64,
    pub tolerance: f64,
    pub clearance: f64,
}

#[inline(always)]
pub fn vector(along: DVec3, about: DVec3) -> Vector {
    [along.x, along.y, along.z, about.x, about.y, about.z]
}

/// The Jacobian of a linear row: the rate at which two points separate along a direction.
#[inline(always)]
pub fn along(direction: DVec3, arms: [DVec3; 2]) -> [Vector; 2] {
    [
        vector(-direction, direction.cross(arms[0])),
        vector(direction, arms[1].cross(direction)),
    ]
}

/// The Jacobian of an angular row: the relative angular velocity about an axis.
#[inline(always)]
pub fn about(axis: DVec3) -> [Vector; 2] {
    [vector(DVec3::ZERO, -axis), vector(DVec3::ZERO, axis)]
}

/// `J x`, for each column of `motions`.
#[inline(always)]
fn rates(row: &[Vector; 2], ends: &Ends, motions: &[Vectors]) -> Columns {
    rates_unless(false, row, ends, motions)
}

/// The same, but quicker if the second body is known to have no motion.
#[inline(always)]
fn rates_unless(is_still: bool, row: &[Vector; 2], ends: &Ends, motions: &[Vectors]) -> Columns {
    let mut rates = dot(&row[0], &motions[ends.bodies[0]]);
    if !is_still {
        add_scaled(&mut rates, &dot(&row[1], &motions[ends.bodies[1]]), 1.0);
    }
    rates
}

impl Inertia {
    #[inline(always)]
    fn block(&self) -> Block {
        let mut block = Block::default();
        for k in 0..3 {
            let axis = self.axes[k];
            let scaled = axis * self.moments[k];
            for r in 0..3 {
                add_scaled(&mut block[r + 3], &vector(DVec3::ZERO, axis), scaled[r]);
            }
            block[k][k] = self.mass;
        }
        for (k, row) in block.iter_mut().enumerate() {
            row[k] += self.axis_locks[k];
        }
        block
    }

    /// `xᵀ M x`, for each column. The velocity column leaves the added inertia out, since that has no
    /// energy to give back.
    #[inline(always)]
    fn norm_squared(&self, motions: &Vectors) -> Columns {
        let mut sum = [0.0; 4];
        for k in 0..3 {
            let spin = dot(&vector(DVec3::ZERO, self.axes[k]), motions);
            let mut moments = [self.moments[k]; 4];
            moments[VELOCITY] = self.own_moments[k];
            for (column, sum) in sum.iter_mut().enumerate() {
                let speed = motions[k][column];
                *sum += self.mass * speed * speed + moments[column] * spin[column] * spin[column];
            }
        }
        sum
    }
}

impl System {
    /// Adds a row. Its first residual assumes that the bodies keep the last solve's velocities.
    #[inline(always)]
    pub fn add_row(&mut self, ends: Ends, def: RowDef) -> &mut Row {
        let (jacobian, row) = (def.jacobian, self.rows.append());
        let is_on_static = ends.bodies[1] == self.inertias.len();
        let [now, last, ..] = rates_unless(is_on_static, &jacobian, &ends, &self.velocities);
        let [velocity, curvature, position, hard] = def.targets;
        let rhs = [velocity - now, curvature, position, hard];
        let mut residual = [velocity - last, curvature, position, hard];
        let (mut activity, mut base_impulse) = (1.0, def.base_impulse);
        if let RowKind::Unilateral { .. } = def.kind {
            (activity, base_impulse) = (f64::from(def.base_impulse > 0.0), 0.0);
            if activity == 1.0 {
                residual = [0.0; 4];
            }
        }
        *row = Row {
            jacobian,
            is_angular: def.is_angular,
            is_compliant: false,
            rhs,
            residual,
            impulse: [def.base_impulse, 0.0, 0.0, 0.0],
            weight: def.weight,
            base_impulse,
            activity,
            bound_impulse: 0.0,
            tolerance: def.tolerance,
            conflict: 0.0,
            clearance: def.clearance,
            ends,
            kind: def.kind,
            releases: 0,
            moves: 0,
        };
        row
    }

    pub fn forget_curvatures(&mut self) {
        for row in self.rows.iter_mut() {
            (row.rhs[CURVATURE], row.residual[CURVATURE]) = (0.0, 0.0);
        }
    }

    /// `J Δv`, for each column.
    pub fn change_of_rate(&self, row: &Row) -> Columns {
        rates(&row.jacobian, &row.ends, &self.changes)
    }

    /// The row's `J v` after the last solve.
    pub fn last_rate(&self, row: &Row) -> f64 {
        rates(&row.jacobian, &row.ends, &self.velocities)[LAST_SOLVED]
    }

    /// `J M⁻¹ Jᵀ`: the inverse effective mass that a row would have alone.
    pub fn inverse_mass(&self, row: &Row) -> f64 {
        let mut sum = 0.0;
        for (jacobian, body) in row.jacobian.iter().zip(row.ends.bodies) {
            let Some(inertia) = self.inertias.get(body) else {
                continue;
            };
            let turn = DVec3::from_slice(&jacobian[3..]);
            let own = DVec3::from(inertia.axes.map(|axis| axis.dot(turn)));
            sum += DVec3::from_slice(jacobian).length_squared() / inertia.mass;
            sum += own.dot(own / inertia.moments);
        }
        sum
    }

    /// One linear solve with the present active set. Updates each row's residual and impulse.
    fn solve<L: Lanes>(&mut self, pattern: &Pattern) {
        self.factor::<L>(pattern);
        Self::substitute::<L>(&self.matrix, pattern, &mut self.changes);
        in_lanes!(L, {
            for row in self.rows.iter_mut() {
                let is_still = row.ends.block.is_none();
                row.take_rates(&rates_unless(
                    is_still,
                    &row.jacobian,
                    &row.ends,
                    &self.changes,
                ));
            }
        });
        if self.is_redundant {
            self.filter_redundancy::<L>(pattern);
        }
    }

    /// The active set method. Solves until the rows keep to their bounds and `has_grown` has no more
    /// inertia to add. If that fails, it falls back on rows that can only take energy.
    pub fn solve_active_set<L: Lanes>(
        &mut self,
        pattern: &Pattern,
        mut has_grown: impl FnMut(&mut Self) -> bool,
    ) {
        guess_active_set(&mut self.rows);

        for _ in 0..MAX_SOLVES {
            self.solve::<L>(pattern);

            if !update_active_set(&mut self.rows) && !has_grown(self) {
                // When friction jams (Painlevé's paradox), the set can converge on a solution that adds
                // energy.
                if is_passive(&self.rows) || !self.gains_energy() {
                    return;
                }
                break;
            }
        }
        make_passive(&mut self.rows);
        for round in 0..MAX_SOLVES {
            self.solve::<L>(pattern);
            if !update_passive(&mut self.rows, round < MAX_SOLVES / 4) && !has_grown(self) {
                break;
            }
        }
        // The filter counts the drags as inertia, and can turn their work into motion.
        if self.is_redundant && self.gains_energy() {
            self.is_redundant = false;
            self.solve::<L>(pattern);
        }
    }

    /// Whether the velocity column raises the kinetic energy.
    fn gains_energy(&self) -> bool {
        let motions = self.velocities.iter().zip(&self.changes);
        let gains = self
            .inertias
            .iter()
            .zip(motions)
            .map(|(inertia, (before, change))| {
                let mut after = *before;
                after
                    .iter_mut()
                    .zip(&change.0)
                    .for_each(|(it, change)| add_scaled(it, change, 1.0));
                inertia.norm_squared(&after)[VELOCITY] - inertia.norm_squared(before)[VELOCITY]
            });
        gains.sum::<f64>() > 0.0
    }

    /// Builds and factorises the matrix, and leaves the right-hand sides in `changes`.
    pub fn factor<L: Lanes>(&mut self, pattern: &Pattern) {
        let (matrix, right_sides) = (&mut self.matrix, &mut self.changes);
        matrix.clear(pattern);
        right_sides.clear();
        right_sides.resize(self.velocities.len(), Vectors::default());
        in_lanes!(L, {
            for (inertia, side) in self.inertias.iter().zip(&mut *right_sides) {
                matrix.diagonal.push(inertia.block());
                // Eliminating its neighbours can only make a body heavier, so a smaller pivot is rounding.
                let min = DVec3::splat(inertia.moments.min_element());
                matrix.pivots.push(vector(DVec3::splat(inertia.mass), min));
                for k in 0..3 {
                    side[k + 3][VELOCITY] = inertia.added_impulse[k];
                }
            }
            for row in self.rows.iter() {
                let Some(impulse) = row.load() else {
                    continue;
                };
                if row.is_angular {
                    Self::assemble::<3>(matrix, right_sides, row, &impulse);
                } else {
                    Self::assemble::<0>(matrix, right_sides, row, &impulse);
                }
            }
            matrix.factor(pattern);
        });
    }

    /// Adds `Jᵀ W J` and `Jᵀ λ` of a row, whose Jacobian is zero before `FIRST`.
    #[inline(always)]
    fn assemble<const FIRST: usize>(
        matrix: &mut Matrix,
        right_sides: &mut [Vectors],
        row: &Row,
        impulse: &Columns,
    ) {
        let ([first, second], [a, b], weight) =
            (&row.jacobian, row.ends.bodies, row.activity * row.weight);
        add_outer(&mut right_sides[a][FIRST..], &first[FIRST..], impulse, 1.0);
        add_upper::<FIRST>(&mut matrix.diagonal[a], first, weight);
        if let Some(block) = row.ends.block {
            add_outer(&mut right_sides[b][FIRST..], &second[FIRST..], impulse, 1.0);
            add_upper::<FIRST>(&mut matrix.diagonal[b], second, weight);
            add_outer(
                &mut matrix.upper[block][FIRST..],
                &first[FIRST..],
                second,
                weight,
            );
        }
    }

    #[inline(never)]
    fn substitute<L: Lanes>(matrix: &Matrix, pattern: &Pattern, vectors: &mut [Vectors]) {
        in_lanes!(L, matrix.solve(pattern, vectors));
    }

    /// `√(Δvᵀ M Δv)`, for each column.
    pub fn energy_norms<L: Lanes>(&self) -> Columns {
        let mut sum = [0.0; 4];
        in_lanes!(L, {
            for (inertia, change) in self.inertias.iter().zip(&self.changes) {
                add_scaled(&mut sum, &inertia.norm_squared(change), 1.0);
            }
        });
        sum.map(f64::sqrt)
    }

    /// Redundant rows, as in a loop of hinges, never quite agree. They then push against each other with
    /// huge impulses, and slow the motion that they ought to allow. One more substitution cures that.
    ///
    /// Let `A` be the matrix, and `x` the part of `Δv` that the hard rows cause. `y = A⁻¹ M x` is the part
    /// of `x` that those rows hardly resist, and `x` becomes `x - y`. If the disagreement removed the
    /// fraction `s` of an allowed motion, it now removes `s²`. The impulses become `W J y`, the smallest
    /// that cause `x - y`. Soft rows count as part of `M`.
    fn filter_redundancy<L: Lanes>(&mut self, pattern: &Pattern) {
        self.spare.clear();
        self.spare.resize(self.changes.len(), Vectors::default());
        in_lanes!(L, {
            for ((inertia, change), side) in
                self.inertias.iter().zip(&self.changes).zip(&mut self.spare)
            {
                for (entry, row) in side.iter_mut().zip(&inertia.block()) {
                    *entry = dot(row, change);
                }
            }
            for row in self
                .rows
                .iter()
                .filter(|row| !row.is_hard() && row.activity * row.weight > 0.0)
            {
                let rates = rates(&row.jacobian, &row.ends, &self.changes);
                let sides = row
                    .jacobian
                    .iter()
                    .zip(row.ends.bodies)
                    .take(1 + usize::from(row.ends.block.is_some()));
                for (jacobian, body) in sides {
                    add_outer(
                        &mut self.spare[body].0,
                        jacobian,
                        &rates,
                        row.activity * row.weight,
                    );
                }
            }
        });
        Self::substitute::<L>(&self.matrix, pattern, &mut self.spare);
        in_lanes!(L, {
            for entry in self.spare.iter_mut().flat_map(|it| &mut it.0) {
                entry[VELOCITY] = entry[HARD];
            }
            for row in self.rows.iter_mut() {
                row.take_filtered_rates(rates(&row.jacobian, &row.ends, &self.spare));
            }
            for (changes, filtered) in self.changes.iter_mut().zip(&self.spare) {
                for (change, filtered) in changes.iter_mut().zip(&filtered.0) {
                    add_scaled(change, filtered, -1.0);
                }
            }
        });
    }

    /// `J A⁻¹ Jᵀ`: the rate that a unit impulse on row `pushed` causes in each of `others`. It uses the
    /// last factorisation.
    pub fn response<L: Lanes>(
        &mut self,
        pattern: &Pattern,
        pushed: usize,
        others: &[usize],
    ) -> Vector {
        let Row { jacobian, ends, .. } = &self.rows[pushed];
        self.spare.clear();
        self.spare.resize(self.velocities.len(), Vectors::default());
        for (row, body) in jacobian.iter().zip(ends.bodies) {
            if body < self.inertias.len() {
                add_outer(&mut self.spare[body].0, row, &[1.0; 4], 1.0);
            }
        }
        Self::substitute::<L>(&self.matrix, pattern, &mut self.spare);
        let mut response = Vector::default();
        for (entry, row) in response
            .iter_mut()
            .zip(others.iter().map(|&row| &self.rows[row]))
        {
            *entry = rates(&row.jacobian, &row.ends, &self.spare)[VELOCITY];
        }
        response
    }
}
