//! Vectors and matrices for a body's six degrees of freedom: three linear, and three angular.

use std::ops::{Add, AddAssign, Mul, Sub};

use bevy::math::{DMat3, DVec3, Vec3};

/// A velocity and an angular velocity, or a force and a torque.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Vector6 {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Vector6 {
    pub fn new(linear: Vec3, angular: Vec3) -> Self {
        Self {
            linear: linear.as_dvec3(),
            angular: angular.as_dvec3(),
        }
    }

    /// A force that acts at the end of an arm.
    pub fn at(arm: DVec3, linear: DVec3) -> Self {
        let angular = arm.cross(linear);
        Self { linear, angular }
    }

    pub fn dot(self, other: Self) -> f64 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// For a velocity, the greatest speed of any point within a radius.
    pub fn speed_within(self, radius: f64) -> f64 {
        self.linear.length() + self.angular.length() * radius
    }
}

impl Add for Vector6 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            linear: self.linear + other.linear,
            angular: self.angular + other.angular,
        }
    }
}

impl AddAssign for Vector6 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vector6 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector6 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            linear: self.linear * factor,
            angular: self.angular * factor,
        }
    }
}

/// Four blocks, by rows.
#[derive(Clone, Copy)]
pub struct Matrix6(pub [DMat3; 4]);

impl Default for Matrix6 {
    fn default() -> Self {
        Self([DMat3::ZERO; 4])
    }
}

impl Matrix6 {
    pub const IDENTITY: Self = Self::diagonal(DMat3::IDENTITY, DMat3::IDENTITY);

    pub const fn diagonal(linear: DMat3, angular: DMat3) -> Self {
        Self([linear, DMat3::ZERO, DMat3::ZERO, angular])
    }

    /// By the Schur complement of the first block.
    pub fn inverse(self) -> Self {
        let [a, b, c, d] = self.0;
        let first = a.inverse();
        let last = (d - c * first * b).inverse();
        let (upper, lower) = (first * b * last, c * first);
        Self([first + upper * lower, -upper, -(last * lower), last])
    }
}

impl Add for Matrix6 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|block| self.0[block] + other.0[block]))
    }
}

impl Mul for Matrix6 {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h])
    }
}

impl Mul<f64> for Matrix6 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|block| block * factor))
    }
}

impl Mul<Vector6> for Matrix6 {
    type Output = Vector6;

    fn mul(self, Vector6 { linear, angular }: Vector6) -> Vector6 {
        let [a, b, c, d] = self.0;
        Vector6 {
            linear: a * linear + b * angular,
            angular: c * linear + d * angular,
        }
    }
}

/// The weighted sums of 1, `r` and `r rᵀ` over some points.
#[derive(Clone, Copy)]
pub struct Moments {
    pub weight: f64,
    pub first: DVec3,
    pub second: DMat3,
}

impl Moments {
    pub const ZERO: Self = Self {
        weight: 0.0,
        first: DVec3::ZERO,
        second: DMat3::ZERO,
    };

    pub fn add(&mut self, point: DVec3, weight: f64) {
        self.weight += weight;
        self.first += point * weight;
        self.second += outer(point * weight, point);
    }
}

/// A sum of dampers, or of springs, at points of a body.
pub struct Resistance {
    /// The linear, the mixed and the angular block of those that act along one direction.
    directed: [DMat3; 3],
    undirected: Moments,
}

impl Resistance {
    pub const ZERO: Self = Self {
        directed: [DMat3::ZERO; 3],
        undirected: Moments::ZERO,
    };

    /// Adds `rate · J Jᵀ`, where `J` is the direction and its moment.
    pub fn add_along(&mut self, arm: DVec3, direction: DVec3, rate: f64) {
        let lever = arm.cross(direction);
        self.directed[0] += outer(direction * rate, direction);
        self.directed[1] += outer(direction * rate, lever);
        self.directed[2] += outer(lever * rate, lever);
    }

    /// The same for all three axes at once.
    pub fn add_every_way(&mut self, arm: DVec3, rate: f64) {
        self.undirected.add(arm, rate);
    }

    /// Resists turning about every axis but one.
    pub fn add_tilting(&mut self, axis: DVec3, rate: f64) {
        self.directed[2] += (DMat3::IDENTITY - outer(axis, axis)) * rate;
    }

    pub fn matrix(&self) -> Matrix6 {
        let Moments {
            weight,
            first,
            second,
        } = self.undirected;
        let trace = second.x_axis.x + second.y_axis.y + second.z_axis.z;
        let [x, y, z] = DVec3::AXES.map(|axis| axis.cross(first));
        let mixed = self.directed[1] + DMat3::from_cols(x, y, z);
        Matrix6([
            self.directed[0] + DMat3::IDENTITY * weight,
            mixed,
            mixed.transpose(),
            self.directed[2] + DMat3::IDENTITY * trace - second,
        ])
    }
}

/// `a bᵀ`.
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}
