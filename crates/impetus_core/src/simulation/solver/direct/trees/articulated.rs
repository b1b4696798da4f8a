//! The articulated-body algorithm (Featherstone 1983, "The calculation of robot dynamics using
//! articulated-body inertias"), for changes of velocity.
//!
//! A link's motion `x` is the velocity of its anchor and its spin. Its joint ties that to its parent's motion
//! `x₀` at the anchor, and leaves only the relative spin `ψ` unknown:
//!
//! ```text
//! x = x₀ + (gap, ψ)
//!
//! minimise   Σ  ½ xᵀ A x - bᵀ x  +  ½ ψᵀ K ψ - gᵀ ψ
//! ```
//!
//! `A` and `b` are the link's inertia and impulse. `K = Jᵀ W J` and `g` come from the rows on the joint's
//! turns. From the leaves inwards, each link's `ψ` is eliminated, which adds what is left of its `A` and `b`
//! to its parent's. Then the motions are found from the root outwards.

use std::ops::{Add, Mul, Range, Sub};

use crate::math::doubles::Doubles;
use crate::math::triple::{Tensor, Triple};
use crate::simulation::solver::direct::matrix::ROUNDING;
use crate::simulation::solver::direct::rows::{HARD, VELOCITY};

/// The first of three more columns, which hold what the redundancy filter takes from the first three.
pub const FILTERED: usize = HARD + 1;

/// A spatial vector: a motion, or an impulse.
#[derive(Clone, Copy, Default)]
pub struct SpatialVector<T> {
    pub linear: Triple<T>,
    pub angular: Triple<T>,
}

impl<T: Doubles> SpatialVector<T> {
    #[inline(always)]
    pub fn new(linear: Triple<T>, angular: Triple<T>) -> Self {
        Self { linear, angular }
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> T {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// `self` in the lanes of the mask, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: T::Mask, other: Self) -> Self {
        Self::new(
            self.linear.where_else(mask, other.linear),
            self.angular.where_else(mask, other.angular),
        )
    }

    /// The same motion, seen from a point at `arm`.
    #[inline(always)]
    pub fn at(self, arm: Triple<T>) -> Self {
        Self::new(self.linear + self.angular.cross(arm), self.angular)
    }

    /// The same impulse, if it acts at `arm`.
    #[inline(always)]
    pub fn acting_at(self, arm: Triple<T>) -> Self {
        Self::new(self.linear, self.angular + arm.cross(self.linear))
    }
}

impl<T: Doubles> Add for SpatialVector<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.linear + other.linear, self.angular + other.angular)
    }
}

impl<T: Doubles> Sub for SpatialVector<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.linear - other.linear, self.angular - other.angular)
    }
}

impl<T: Doubles> Mul<T> for SpatialVector<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.linear * factor, self.angular * factor)
    }
}

/// A symmetric 6 by 6 matrix, from motions to impulses.
#[derive(Clone, Copy, Default)]
pub struct SpatialInertia<T> {
    pub linear: Tensor<T>,
    /// The linear impulse for a unit spin about each axis.
    pub coupling: [Triple<T>; 3],
    pub angular: Tensor<T>,
}

impl<T: Doubles> SpatialInertia<T> {
    /// Of a rigid body whose centre of mass is at `center`, by the parallel axis theorem.
    #[inline(always)]
    pub fn of_body(mass: T, tensor: Tensor<T>, center: Triple<T>) -> Self {
        let (moment @ Triple { x, y, z }, zero) = (center * mass, T::default());
        let mut angular = tensor + Tensor::outer(-moment, center);
        angular.diagonal += Triple::all(moment.dot(center));
        Self {
            linear: Tensor {
                diagonal: Triple::all(mass),
                ..Tensor::default()
            },
            coupling: [
                Triple::new(zero, -z, y),
                Triple::new(z, zero, -x),
                Triple::new(-y, x, zero),
            ],
            angular,
        }
    }

    /// Adds an inertia that was taken about a point at `arm`.
    #[inline(always)]
    fn add_at(&mut self, other: &Self, arm: Triple<T>) {
        let [x, y, z] = other.linear.rows();
        let shift = Triple::transpose([arm.cross(x), arm.cross(y), arm.cross(z)]);
        let (mut old, mut new) = (other.coupling, other.coupling);
        for k in 0..3 {
            let moved = other.coupling[k] + shift[k];
            self.coupling[k] += moved;
            (old[k], new[k]) = (arm.cross(other.coupling[k]), arm.cross(moved));
        }
        self.linear = self.linear + other.linear;
        self.angular = self.angular
            + other.angular
            + Tensor {
                diagonal: Triple::new(
                    new[0].x + old[0].x,
                    new[1].y + old[1].y,
                    new[2].z + old[2].z,
                ),
                xy: new[1].x + old[0].y,
                xz: new[2].x + old[0].z,
                yz: new[2].y + old[1].z,
            };
    }
}

/// `L D Lᵀ` of a 3 by 3 matrix. Its inverse by cofactors would be all rounding beside a lock's weight.
#[derive(Clone, Copy, Default)]
struct Factors<T> {
    /// The entries of `L`.
    yx: T,
    zx: T,
    zy: T,
    inverse_pivots: Triple<T>,
}

impl<T: Doubles> Factors<T> {
    /// A pivot under `least` is rounding.
    #[inline(always)]
    fn of(matrix: &Tensor<T>, least: T) -> Self {
        let (one, diagonal) = (T::from(1.0), matrix.diagonal * T::from(1.0 + ROUNDING));
        let x = one / diagonal.x.max(least);
        let (yx, zx) = (matrix.xy * x, matrix.xz * x);
        let y = one / (diagonal.y - yx * matrix.xy).max(least);
        let left = matrix.yz - zx * matrix.xy;
        let zy = left * y;
        let z = one / (diagonal.z - zx * matrix.xz - zy * left).max(least);
        Self {
            yx,
            zx,
            zy,
            inverse_pivots: Triple::new(x, y, z),
        }
    }

    /// Multiplies by `L⁻¹`.
    #[inline(always)]
    fn forwards(&self, Triple { x, y, z }: Triple<T>) -> Triple<T> {
        let y = y - self.yx * x;
        Triple::new(x, y, z - self.zx * x - self.zy * y)
    }

    /// Multiplies by `L⁻ᵀ`.
    #[inline(always)]
    fn backwards(&self, Triple { x, y, z }: Triple<T>) -> Triple<T> {
        let y = y - self.zy * z;
        Triple::new(x - self.zx * z - self.yx * y, y, z)
    }
}

/// One right-hand side of one link, which [`substitute`] turns into its solution.
#[derive(Clone, Copy, Default)]
pub struct Column<T> {
    /// `b`, and then `x`.
    pub whole: SpatialVector<T>,
    /// `g`, and then `ψ`.
    pub relative: Triple<T>,
}

/// One link. Children come before their parent, and the root is last.
#[derive(Clone, Default)]
#[repr(C)]
pub struct Node<T> {
    pub parent: usize,
    /// From the parent's anchor to its own. A free root's anchor is its centre of mass.
    pub offset: Triple<T>,
    /// `A`. [`factor`] adds that of its descendants.
    pub inertia: SpatialInertia<T>,
    pub least_moment: T,
    /// `K`.
    pub stiffness: Tensor<T>,
    factors: Factors<T>,
    /// How each of the three eliminated unknowns yields to `x₀`.
    gains: [SpatialVector<T>; 3],
    /// For each of the first three columns.
    pub gaps: [Triple<T>; 3],
    pub columns: [Column<T>; FILTERED + 3],
}

/// What holds a tree's root.
#[derive(Clone, Copy)]
pub struct Base<T>(Option<Factors<T>>);

/// `free_mass` is the root's mass, unless it has a joint to the ground.
#[inline(always)]
pub fn factor<T: Doubles>(nodes: &mut [Node<T>], free_mass: Option<T>) -> Base<T> {
    let mut base = None;
    for index in 0..nodes.len() {
        let (node, later) = nodes[index..].split_first_mut().expect("in range");
        let factors = Factors::of(&(node.inertia.angular + node.stiffness), node.least_moment);
        let (coupling, angular) = (node.inertia.coupling, node.inertia.angular.rows());
        let x = SpatialVector::new(coupling[0], angular[0]);
        let y = SpatialVector::new(coupling[1], angular[1]) - x * factors.yx;
        let z = SpatialVector::new(coupling[2], angular[2]) - x * factors.zx - y * factors.zy;
        let inverses = factors.inverse_pivots;
        (node.factors, node.gains) = (factors, [x * -inverses.x, y * -inverses.y, z * -inverses.z]);
        let mut left = node.inertia;
        for (row, gain) in [x, y, z].iter().zip(&node.gains) {
            left.linear = left.linear + Tensor::outer(row.linear, gain.linear);
            left.coupling[0] += row.linear * gain.angular.x;
            left.coupling[1] += row.linear * gain.angular.y;
            left.coupling[2] += row.linear * gain.angular.z;
            left.angular = left.angular + Tensor::outer(row.angular, gain.angular);
        }
        if let Some(parent) = later.get_mut(node.parent - index - 1) {
            parent.inertia.add_at(&left, node.offset);
        } else if let Some(mass) = free_mass {
            base = Some(Factors::of(&left.linear, mass));
        }
    }
    Base(base)
}

/// Solves some columns, with the last factorisation. The filter's columns have no gaps.
#[inline(always)]
pub fn substitute<T: Doubles>(nodes: &mut [Node<T>], base: &Base<T>, columns: Range<usize>) {
    let gap_of = |column: usize| match column {
        HARD => Some(VELOCITY),
        FILTERED.. => None,
        _ => Some(column),
    };
    let mut root = [SpatialVector::default(); FILTERED + 3];
    for index in 0..nodes.len() {
        let (node, later) = nodes[index..].split_first_mut().expect("in range");
        let mut parent = later.get_mut(node.parent - index - 1);
        for column in columns.clone() {
            let Column {
                mut whole,
                relative,
            } = node.columns[column];
            if let Some(gap) = gap_of(column) {
                whole.linear -= node.inertia.linear.mul(node.gaps[gap]);
                whole.angular -= node.gaps[gap].along(&node.inertia.coupling);
            }
            let own = node.factors.forwards(whole.angular + relative);
            node.columns[column].relative = own.scale(node.factors.inverse_pivots);
            let left =
                whole + node.gains[0] * own.x + node.gains[1] * own.y + node.gains[2] * own.z;
            if let Some(parent) = &mut parent {
                let whole = &mut parent.columns[column].whole;
                *whole = *whole + left.acting_at(node.offset);
            } else if let Some(factors) = &base.0 {
                let half = factors.forwards(left.linear).scale(factors.inverse_pivots);
                root[column].linear = factors.backwards(half);
            }
        }
    }
    for index in (0..nodes.len()).rev() {
        let (node, later) = nodes[index..].split_first_mut().expect("in range");
        let parent = later.get(node.parent - index - 1);
        for column in columns.clone() {
            let mut whole = match parent {
                Some(parent) => parent.columns[column].whole.at(node.offset),
                None => root[column],
            };
            let [x, y, z] = &node.gains;
            let yielded = Triple::new(x.dot(&whole), y.dot(&whole), z.dot(&whole));
            let relative = node
                .factors
                .backwards(node.columns[column].relative + yielded);
            whole.angular += relative;
            if let Some(gap) = gap_of(column) {
                whole.linear += node.gaps[gap];
            }
            node.columns[column] = Column { whole, relative };
        }
    }
}
