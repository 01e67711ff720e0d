//! `list`: the entry points of a file, with their arguments and function constants.

use super::environment::Environment;
use super::input::Input;
use super::messages::printable;
use super::settings::{Source, stage};
use super::status::{self, Status};
use super::{files, reproduction};
use crate::reflection::{Access, Argument, BufferLayout, DataType, DeclaredConstant, Member};
use crate::reflection::{Mesh, Patch};
use crate::{Description, Entry, ErrorKind, Stage};
use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

/// The version of the JSON. Fields may be added within one version.
const VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The same as --entry: list only the functions that match, as in 'gemm_*'
    #[arg(conflicts_with = "entry")]
    pattern: Option<String>,
    /// List only this stage: kernel, vertex, fragment and so on
    #[arg(long = "stage", value_name = "STAGE", value_delimiter = ',', value_parser = stage)]
    stages: Vec<Stage>,
    /// Print versioned JSON
    #[arg(long)]
    json: bool,
    /// Print only the names, one a line, without reading any function
    #[arg(long, conflicts_with = "json")]
    names: bool,
}

#[derive(Serialize)]
struct Listing {
    version: u32,
    entries: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    #[serde(flatten)]
    description: Description,
    /// Its file, if the input is an archive or a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    /// Why the rest could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub fn run(args: Args, env: &Environment) -> Result<Status> {
    let input = Input::open(&args.source.input)?;
    reproduction::guard(env, &input, || {
        let blame = |error| input.blame(error);
        let library = input.library()?;
        let pattern = args.source.entry.as_deref().or(args.pattern.as_deref());
        let is_chosen = library.chooser(pattern).map_err(blame)?;
        let is_wanted = |entry: &&Entry| {
            is_chosen(entry) && (args.stages.is_empty() || args.stages.contains(&entry.stage))
        };
        let entries: Vec<_> = library.entries().iter().filter(is_wanted).collect();
        if args.names {
            files::print(&text(entries.iter().map(|entry| entry.name.clone())))?;
            return Ok(Status::Success);
        }
        let describe = |entry: &&Entry| {
            let (description, error) = library.describe_entry(entry);
            let member = entry.member().map(Into::into);
            (
                Function {
                    description,
                    member,
                    error: error.as_ref().map(|it| it.message().into()),
                },
                error,
            )
        };
        let (functions, errors): (Vec<_>, Vec<_>) = entries.par_iter().map(describe).unzip();
        input.check_unchanged()?;
        if args.json {
            let listing = Listing { version: VERSION, entries: functions };
            files::print(&(serde_json::to_string_pretty(&listing)? + "\n"))?;
        } else {
            files::print(&text(functions.iter().flat_map(Function::lines)))?;
        }
        // An unsupported feature is no failure here: the function's entry in the list is still
        // right.
        let failures = entries.iter().zip(errors).filter_map(|(entry, error)| {
            let error = error.filter(|error| error.kind() != ErrorKind::Unsupported)?;
            Some(status::report(&blame(error).context(entry.name.clone())))
        });
        Ok(failures.max().unwrap_or(Status::Success))
    })
}

fn text(lines: impl Iterator<Item = String>) -> String {
    lines
        .map(|line| line.trim_end().chars().map(printable).chain(['\n']).collect::<String>())
        .collect()
}

impl Function {
    fn lines(&self) -> Vec<String> {
        let it = &self.description;
        let mut lines = vec![format!("{} {}", it.stage.name(), it.name)];
        lines.extend(self.member.iter().map(|member| format!("  in {member}")));
        lines.extend(it.stitchable.then(|| "  stitchable".into()));
        lines.extend(it.patch.map(patch));
        lines.extend(it.mesh.map(mesh));
        let points = it.vertex_attributes.iter().filter(|it| it.kind == "control_point_input");
        it.arguments
            .iter()
            .chain(points)
            .for_each(|argument| add_argument(&mut lines, "", argument));
        it.outputs.iter().for_each(|output| add_argument(&mut lines, "-> ", output));
        lines.extend(it.function_constants.iter().map(constant));
        lines.extend(it.max_threads.map(|n| format!("  max_total_threads_per_threadgroup({n})")));
        let required =
            |[x, y, z]: [u32; 3]| format!("  required_threads_per_threadgroup({x}, {y}, {z})");
        lines.extend(it.required_threadgroup.map(required));
        lines.extend(self.error.iter().map(|error| format!("  ({error})")));
        lines
    }
}

/// A line with a declaration in its second column, and the notes on that in brackets.
fn row(role: &str, declaration: &str, notes: &[String]) -> String {
    let notes = if notes.is_empty() { String::new() } else { format!(" [{}]", notes.join(", ")) };
    format!("  {role:32} {declaration}{notes}")
}

fn patch(Patch { domain, control_points }: Patch) -> String {
    let count = control_points.map(|count| format!(", {count}")).unwrap_or_default();
    format!("  patch({domain:?}{count})").to_lowercase()
}

fn mesh(Mesh { topology, max_vertices, max_primitives }: Mesh) -> String {
    format!("  a mesh of up to {max_vertices} vertices and {max_primitives} primitives, which are {topology:?}")
        .to_lowercase()
}

fn constant(it: &DeclaredConstant) -> String {
    let (role, notes) = (format!("function_constant({})", it.index), ["required".into()]);
    row(&role, &format!("{} {}", it.type_name, it.name), if it.required { &notes } else { &[] })
}

fn add_argument(lines: &mut Vec<String>, prefix: &str, it: &Argument) {
    let index = it.index.map(|index| format!("({index})")).unwrap_or_default();
    let gated = if it.gated { " (gated)" } else { "" };
    let mut notes = Vec::from_iter(it.count.filter(|&n| n > 1).map(|n| format!("{n} indices")));
    notes.extend(it.layout.iter().flat_map(layout_notes));
    notes.extend(it.unused.then(|| "unused".into()));
    let declaration = format!("{} {}{gated}", it.type_name, it.name);
    lines.push(row(&format!("{prefix}{}{index}", it.kind), &declaration, &notes));
    let Some(layout) = &it.layout else { return };
    add_members(lines, &layout.element.members, 1);
    for (index, members) in layout.structs.iter().enumerate() {
        lines.push(format!("    struct #{index}"));
        add_members(lines, members, 2);
    }
}

/// A line for each member, and under it those of the struct that it is or points to.
fn add_members(lines: &mut Vec<String>, members: &[Member], depth: usize) {
    for member in members {
        let Member { name, offset, element, .. } = member;
        let pointee = element.pointee.as_deref();
        let mut notes = Vec::from_iter(member.id.map(|id| format!("id {id}")));
        match pointee {
            Some(pointee) => notes.extend(layout_notes(pointee)),
            None => notes.extend(type_notes(element)),
        }
        let star = if pointee.is_some() { "*" } else { "" };
        let length = member.array_length.map(|length| format!("[{length}]")).unwrap_or_default();
        let declaration = format!("{} {star}{name}{length}", element.type_name);
        lines.push(row(&format!("{}offset {offset}", "  ".repeat(depth)), &declaration, &notes));
        add_members(lines, &pointee.map_or(element, |it| &it.element).members, depth + 1);
    }
}

fn layout_notes(layout: &BufferLayout) -> impl Iterator<Item = String> {
    let shape = match &layout.element.tensor {
        Some(it) => format!("tensor of rank {}, {} bits an element", it.rank, it.element_bits),
        None => (if layout.is_array { "array" } else { "one value" }).into(),
    };
    let access = match layout.access {
        Access::Read | Access::Sample => "read",
        Access::Write => "write",
        Access::ReadWrite => "read_write",
    };
    [shape].into_iter().chain(type_notes(&layout.element)).chain([access.into()])
}

fn type_notes(ty: &DataType) -> impl Iterator<Item = String> {
    let notes = [("size ", ty.size), ("alignment ", ty.alignment), ("struct #", ty.members_at)];
    notes.into_iter().filter_map(|(label, number)| Some(format!("{label}{}", number?)))
}
