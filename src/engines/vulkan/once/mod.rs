//! Runs one [`Launch`](crate::engine::Launch) or [`Draw`](crate::engine::Draw) on the runtime: copies
//! its memory to the device, does the work, and copies the results back.

mod alone;
mod calls;
mod compute;
mod graphics;
mod multisample;
mod pointers;
mod targets;
mod upload;
