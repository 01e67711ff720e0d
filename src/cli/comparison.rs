//! Tells how Vulkan's results compare with what the reference engine expects.

use super::files;
use super::messages::warn;
use super::status::Status;
use crate::engine::Launch;
use crate::engines::reference::{Difference, Expected};
use anyhow::Result;

/// The first differences between the engines, and their count.
pub fn list_differences(differences: &[Difference]) -> String {
    const SHOWN: usize = 20;
    let lines: String = differences.iter().take(SHOWN).map(|it| format!("{it}\n")).collect();
    format!("{lines}the engines differ in {} values\n", differences.len())
}

/// Says how Vulkan's results compare, and what could not be compared.
pub fn compare(expected: &Expected, after: &Launch) -> Result<Status> {
    if expected.order_matters() {
        warn(format!("{}, so the engines are not compared", Expected::ORDER_MATTERS));
        return Ok(Status::Success);
    }
    match (expected.open(), expected.written()) {
        (_, 0) => warn("the launch writes nothing"),
        (0, _) => {}
        (open, all) => warn(format!("{open} of the {all} values written may be anything")),
    }
    match &expected.differences(after)[..] {
        [] => files::print("the engines agree\n").map(|()| Status::Success),
        differences => {
            // The status must report the difference even if standard output is closed.
            let _ = files::print(&list_differences(differences));
            Ok(Status::Difference)
        }
    }
}
