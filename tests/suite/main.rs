//! The integration tests, in one binary so that they link once.

mod cases;
mod cli;
mod hosting;
mod kernels;
mod maths;
mod support;
