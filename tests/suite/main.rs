//! The integration tests, in one binary so that they link once.

mod cache;
mod cases;
mod census;
mod cli;
mod debugging;
mod drawing;
mod execute;
mod files;
mod generated;
mod hosting;
mod kernels;
mod layout;
mod linking;
mod maths;
mod pack;
mod pipelines;
mod rays;
mod reference;
mod reflection;
mod runtime;
mod simd;
mod stack;
mod support;
mod targets;
mod textures;
mod workarounds;
