//! The linear system of one assembly, for the change of its bodies' velocities:
//!
//! ```text
//! (M + Jᵀ W J) Δv = Jᵀ (carried + W (target - J v))
//! ```
//!
//! This is the primal form, whose unknowns are bodies rather than impulses. It stays solvable when
//! constraints repeat each other, and a row comes or goes without changing its pattern.

use glam::DVec3;

use super::matrix::{Block, Columns, Matrix, Vector, Vectors, add_outer, add_scaled, dot};
use super::rows::{
    CURVATURE, Ends, HARD, Law, POSITION, Row, VELOCITY, engage, guess, is_passive, make_passive,
    revise,
};
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::assemblies::Pattern;
use crate::simulation::tuning::MAX_SOLVES;

/// One body's block of `M`.
#[derive(Clone, Copy, Default)]
pub struct Inertia {
    pub mass: f64,
    /// The principal axes, and the moments about them without and with what geometric stiffness has added.
    pub axes: [DVec3; 3],
    pub own_moments: DVec3,
    pub moments: DVec3,
    /// The angular impulse of that added inertia.
    pub flywheel: DVec3,
    /// A weight on each world axis that is locked.
    pub axis_locks: Vector,
}

/// Working memory, which serves one assembly after another.
#[derive(Clone, Default)]
pub struct System {
    pub inertias: Vec<Inertia>,
    /// Each body's velocity before the solve, and beside it the last solve's result.
    pub velocities: Vec<Vectors>,
    pub rows: Vec<Row>,
    /// Whether some rows may repeat others.
    pub is_redundant: bool,
    /// `Δv`. It stays zero for a body that does not yield.
    pub changes: Vec<Vectors>,
    spare: Vec<Vectors>,
    matrix: Matrix,
}

/// What a constraint says of one of its rows.
pub struct RowDef {
    /// In the order of its [`Ends`].
    pub jacobian: [Vector; 2],
    pub is_turn: bool,
    pub law: Law,
    pub weight: f64,
    pub targets: Columns,
    /// An impulse that it has whatever the bodies do. For a one-sided row, just a hint that it will push.
    pub carried: f64,
    pub tolerance: f64,
    pub play: f64,
}

#[inline(always)]
pub fn vector(along: DVec3, about: DVec3) -> Vector {
    [along.x, along.y, along.z, about.x, about.y, about.z]
}

/// The Jacobian of the rate at which two points part along a direction.
#[inline(always)]
pub fn along(direction: DVec3, arms: [DVec3; 2]) -> [Vector; 2] {
    [
        vector(-direction, direction.cross(arms[0])),
        vector(direction, arms[1].cross(direction)),
    ]
}

/// That of the rate at which two bodies turn against each other.
#[inline(always)]
pub fn about(axis: DVec3) -> [Vector; 2] {
    [vector(DVec3::ZERO, -axis), vector(DVec3::ZERO, axis)]
}

#[inline(always)]
fn rates(row: &[Vector; 2], ends: &Ends, motions: &[Vectors]) -> Columns {
    let mut rates = dot(&row[0], &motions[ends.bodies[0]]);
    add_scaled(&mut rates, &dot(&row[1], &motions[ends.bodies[1]]), 1.0);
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

    /// `xᵀ M x`, of each column. Added inertia that is stopped has no energy to give.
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
    /// Its first residual supposes that the bodies go on as they were.
    #[inline(always)]
    pub fn add_row(&mut self, ends: Ends, def: RowDef) {
        let jacobian = def.jacobian;
        let [now, last, ..] = rates(&jacobian, &ends, &self.velocities);
        let (mut wanted, mut residual) = (def.targets, def.targets);
        wanted[VELOCITY] -= now;
        residual[VELOCITY] -= last;
        let (mut share, mut carried) = (1.0, def.carried);
        if let Law::OneSided { .. } = def.law {
            (share, carried) = (f64::from(def.carried > 0.0), 0.0);
            if share == 1.0 {
                residual = [0.0; 4];
            }
        }
        // Unlike a push, this builds it in its place.
        self.rows.resize_with(self.rows.len() + 1, || Row {
            jacobian,
            is_turn: def.is_turn,
            wanted,
            residual,
            impulse: [def.carried, 0.0, 0.0, 0.0],
            weight: def.weight,
            carried,
            share,
            fixed: 0.0,
            tolerance: def.tolerance,
            conflict: 0.0,
            play: def.play,
            ends,
            law: def.law,
            releases: 0,
            moves: 0,
        });
    }

    pub fn forget_curvatures(&mut self) {
        for row in &mut self.rows {
            (row.wanted[CURVATURE], row.residual[CURVATURE]) = (0.0, 0.0);
        }
    }

    /// The rate that a row had after the last solve.
    pub fn last_rate(&self, row: &Row) -> f64 {
        rates(&row.jacobian, &row.ends, &self.velocities)[1]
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

    /// Solves with the rows' present guesses.
    fn solve<L: Lanes>(&mut self, pattern: &Pattern) {
        self.factor::<L>(pattern);
        Self::substitute::<L>(&self.matrix, pattern, &mut self.changes);
        in_lanes!(L, {
            for row in &mut self.rows {
                (row.residual, row.conflict) = (row.wanted, 0.0);
                add_scaled(
                    &mut row.residual,
                    &rates(&row.jacobian, &row.ends, &self.changes),
                    -1.0,
                );
                row.impulse = [row.fixed + row.share * row.carried, 0.0, 0.0, 0.0];
                add_scaled(&mut row.impulse, &row.residual, row.share * row.weight);
            }
        });
        if self.is_redundant {
            self.ease_loops::<L>(pattern);
        }
    }

    /// Solves until the rows keep to their bounds and `has_grown` has no more inertia to add.
    pub fn settle<L: Lanes>(
        &mut self,
        pattern: &Pattern,
        mut has_grown: impl FnMut(&mut Self) -> bool,
    ) {
        guess(&mut self.rows);

        for _ in 0..MAX_SOLVES {
            self.solve::<L>(pattern);

            if !revise(&mut self.rows) && !has_grown(self) {
                // A jam can settle on guesses that add energy (Painlevé's paradox).
                if is_passive(&self.rows) || !self.gains_energy() {
                    return;
                }
                break;
            }
        }
        make_passive(&mut self.rows);
        for round in 0..MAX_SOLVES {
            self.solve::<L>(pattern);
            if !engage(&mut self.rows, round < MAX_SOLVES / 4) && !has_grown(self) {
                break;
            }
        }
        // Easing counts the drags as inertia, and can turn their work into motion.
        if self.is_redundant && self.gains_energy() {
            self.is_redundant = false;
            self.solve::<L>(pattern);
        }
    }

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
                    .zip(change)
                    .for_each(|(it, change)| add_scaled(it, change, 1.0));
                inertia.norm_squared(&after)[VELOCITY] - inertia.norm_squared(before)[VELOCITY]
            });
        gains.sum::<f64>() > 0.0
    }

    /// Leaves the right-hand sides in `changes`.
    pub fn factor<L: Lanes>(&mut self, pattern: &Pattern) {
        let (matrix, sides) = (&mut self.matrix, &mut self.changes);
        matrix.clear(pattern);
        sides.clear();
        sides.resize(self.velocities.len(), Vectors::default());
        in_lanes!(L, {
            for (inertia, side) in self.inertias.iter().zip(&mut *sides) {
                matrix.diagonal.push(inertia.block());
                // Eliminating its neighbours can only make a body heavier.
                let least = DVec3::splat(inertia.moments.min_element());
                matrix
                    .pivots
                    .push(vector(DVec3::splat(inertia.mass), least));
                for k in 0..3 {
                    side[k + 3][VELOCITY] = inertia.flywheel[k];
                }
            }
            for row in &self.rows {
                let weight = row.share * row.weight;
                let mut impulse = [row.fixed + row.share * row.carried, 0.0, 0.0, 0.0];
                if weight == 0.0 && impulse[VELOCITY] == 0.0 {
                    continue;
                }
                add_scaled(&mut impulse, &row.wanted, weight);
                impulse[HARD] = if row.is_hard() {
                    impulse[VELOCITY]
                } else {
                    0.0
                };
                if row.is_turn {
                    Self::assemble::<3>(matrix, sides, row, &impulse);
                } else {
                    Self::assemble::<0>(matrix, sides, row, &impulse);
                }
            }
            matrix.factor(pattern);
        });
    }

    /// Adds `Jᵀ W J` and `Jᵀ λ` of a row, whose Jacobian is zero before `FIRST`.
    #[inline(always)]
    fn assemble<const FIRST: usize>(
        matrix: &mut Matrix,
        sides: &mut [Vectors],
        row: &Row,
        impulse: &Columns,
    ) {
        let ([first, second], [a, b], weight) =
            (&row.jacobian, row.ends.bodies, row.share * row.weight);
        add_outer(&mut sides[a][FIRST..], &first[FIRST..], impulse, 1.0);
        add_outer(
            &mut matrix.diagonal[a][FIRST..],
            &first[FIRST..],
            first,
            weight,
        );
        if let Some(block) = row.ends.block {
            add_outer(&mut sides[b][FIRST..], &second[FIRST..], impulse, 1.0);
            add_outer(
                &mut matrix.diagonal[b][FIRST..],
                &second[FIRST..],
                second,
                weight,
            );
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

    /// The size of each column of `Δv`, as the root of twice its kinetic energy.
    pub fn sizes<L: Lanes>(&self) -> Columns {
        let mut sum = [0.0; 4];
        in_lanes!(L, {
            for (inertia, change) in self.inertias.iter().zip(&self.changes) {
                add_scaled(&mut sum, &inertia.norm_squared(change), 1.0);
            }
        });
        sum.map(f64::sqrt)
    }

    /// Rows that repeat each other never quite agree. They then strain against each other with great
    /// force, and brake the motion that they ought to allow.
    ///
    /// The hard rows' part `x` of the solution is what they would cause again, were they asked for it.
    /// What they would not, `y = A⁻¹ M x`, is taken out. That squares a brake's small share, and leaves
    /// the least impulses that do the work, `W J y`. Soft rows count as part of `M`.
    fn ease_loops<L: Lanes>(&mut self, pattern: &Pattern) {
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
                .filter(|row| !row.is_hard() && row.share * row.weight > 0.0)
            {
                let rates = rates(&row.jacobian, &row.ends, &self.changes);
                let sides = row
                    .jacobian
                    .iter()
                    .zip(row.ends.bodies)
                    .take(1 + usize::from(row.ends.block.is_some()));
                for (jacobian, body) in sides {
                    add_outer(
                        &mut self.spare[body],
                        jacobian,
                        &rates,
                        row.share * row.weight,
                    );
                }
            }
        });
        Self::substitute::<L>(&self.matrix, pattern, &mut self.spare);
        in_lanes!(L, {
            for entry in self.spare.as_flattened_mut() {
                entry[VELOCITY] = entry[HARD];
            }
            for row in &mut self.rows {
                let mut eased = rates(&row.jacobian, &row.ends, &self.spare);
                if !row.is_hard() {
                    add_scaled(&mut row.residual, &eased, 1.0);
                    add_scaled(&mut row.impulse, &eased, row.share * row.weight);
                    continue;
                }
                // No row wants anything of that column, so its residual is minus the rate.
                let unmet = row.wanted[VELOCITY] + row.residual[HARD];
                let error = unmet + row.residual[POSITION];
                row.conflict = row.weight * (error - error.max(-row.play).min(row.play));
                eased[VELOCITY] += row.residual[VELOCITY] - unmet;
                row.impulse = [0.0; 4];
                add_scaled(&mut row.impulse, &eased, row.weight);
                // A row that another makes needless must still see that.
                row.residual[CURVATURE..].copy_from_slice(&eased[CURVATURE..]);
            }
            for (change, eased) in self
                .changes
                .as_flattened_mut()
                .iter_mut()
                .zip(self.spare.as_flattened())
            {
                add_scaled(change, eased, -1.0);
            }
        });
    }

    /// The rate that a unit impulse on one row causes in each of some others, by the last factors.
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
                add_outer(&mut self.spare[body], row, &[1.0; 4], 1.0);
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
