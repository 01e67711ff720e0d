//! Ray tracing, against geometry and rules that are worked out here.

mod path_tracer;
mod rules;
mod shapes;

use crate::support::bytes;
use std::ops::{Add, Mul, Sub};

/// A position, a direction or a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Vector([f64; 3]);

const fn vector(x: f64, y: f64, z: f64) -> Vector {
    Vector([x, y, z])
}

impl Vector {
    fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|axis| combine(self.0[axis], other.0[axis])))
    }

    fn dot(self, other: Self) -> f64 {
        (self * other).0.iter().sum()
    }

    fn cross(self, other: Self) -> Self {
        let term = |i: usize, j: usize| self.0[(i + j) % 3] * other.0[(i + 3 - j) % 3];
        Self(std::array::from_fn(|axis| term(axis, 1) - term(axis, 2)))
    }

    fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    fn unit(self) -> Self {
        self * self.length().recip()
    }

    /// As a `float4`, or a `float3` with its padding.
    fn with(self, w: f64) -> [f64; 4] {
        [self.0[0], self.0[1], self.0[2], w]
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

impl Mul for Vector {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.zip(other, f64::mul)
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|it| it * factor))
    }
}

#[derive(Clone, Copy, Debug)]
struct Ray {
    origin: Vector,
    direction: Vector,
}

impl Ray {
    fn at(self, distance: f64) -> Vector {
        self.origin + self.direction * distance
    }

    /// Where its line enters and leaves a ball.
    fn through_ball(self, centre: Vector, radius: f64) -> Option<[f64; 2]> {
        let speed = self.direction.length();
        let nearest = (centre - self.origin).dot(self.direction) / (speed * speed);
        let gap = (self.at(nearest) - centre).length();
        let half = (radius * radius - gap * gap).sqrt() / speed;
        (gap < radius).then_some([nearest - half, nearest + half])
    }

    /// Where its line meets the plane through a point.
    fn through_plane(self, point: Vector, normal: Vector) -> f64 {
        (point - self.origin).dot(normal) / self.direction.dot(normal)
    }
}

/// The bytes of these numbers as floats.
fn floats(numbers: impl IntoIterator<Item = f64>) -> Vec<u8> {
    bytes(&Vec::from_iter(numbers.into_iter().map(|it| it as f32)))
}
