//! Every texture operation, on every type of texture and in every stage, becomes a pipeline. The
//! values are checked by the cases in `tests/cases/textures`.

use crate::support::*;
use std::fmt::Write;

/// Each shape's name in AIR and its axes.
const SHAPES: [(&str, usize); 16] = [
    ("texture_buffer", 1),
    ("texture_1d", 1),
    ("texture_1d_array", 1),
    ("texture_2d", 2),
    ("texture_2d_array", 2),
    ("texture_3d", 3),
    ("texture_cube", 2),
    ("texture_cube_array", 2),
    ("texture_2d_ms", 2),
    ("texture_2d_ms_array", 2),
    ("depth_2d", 2),
    ("depth_2d_array", 2),
    ("depth_cube", 2),
    ("depth_cube_array", 2),
    ("depth_2d_ms", 2),
    ("depth_2d_ms_array", 2),
];

/// Each texel's type in Metal and in LLVM, and how the name of an intrinsic ends.
type Texel = [&'static str; 3];
const TEXELS: [Texel; 3] =
    [["half", "half", ".v4f16"], ["int", "i32", ".s.v4i32"], ["ushort", "i16", ".u.v4i16"]];

fn vector(scalar: &str, lanes: usize) -> String {
    if lanes == 1 { scalar.into() } else { format!("<{lanes} x {scalar}>") }
}

/// The name, result and operands of each call that a texture allows, less the texture itself.
fn calls(shape: &str, axes: usize, texel: Texel, writes: bool, stage: &str) -> Vec<[String; 3]> {
    let has = |word| shape.contains(word);
    let only = |holds: bool, text: &str| if holds { format!(";{text}") } else { String::new() };
    let (depth, cube, filters) = (has("depth"), has("cube"), !has("_ms") && !has("buffer"));
    let (four, end) = (vector(texel[1], 4), texel[2]);
    let one = if depth { texel[1] } else { &four };
    let (format, layer) = (only(depth, "i32"), only(has("array"), "i32"));
    let (ints, floats) = (vector("i32", axes), vector("float", axes + usize::from(cube)));
    let place = format!(";{ints}{}{layer}{}", only(cube, "i32"), only(has("_ms"), "i32"));
    let (level, offset) = (only(filters, "i32"), only(!cube, &format!("i1;{ints}")));
    let at = format!(";sampler{format};{floats}{layer}");
    let mut all = Vec::new();
    let mut add = |holds: bool, verb: &str, end: &str, result: &str, operands: String| {
        all.extend(holds.then(|| [format!("{verb}_{shape}{end}"), result.into(), operands]));
    };
    for (axis, size) in ["get_width", "get_height", "get_depth"].into_iter().enumerate() {
        add(axis < axes, size, "", "i32", level.clone());
    }
    add(has("array"), "get_array_size", "", "i32", String::new());
    add(has("_ms"), "get_num_samples", "", "i32", String::new());
    add(filters, "get_num_mip_levels", "", "i32", String::new());
    add(true, "is_null", "", "i1", String::new());
    add(true, "read", end, one, format!("{format}{place}{level};i32"));
    add(writes, "write", end, "void", format!("{place};{four}{level};i32"));
    add(writes, "fence", "", "void", String::new());
    for verb in ["atomic_exchange_explicit", "atomic_fetch_max_explicit"] {
        add(writes && texel[0] == "int", verb, end, &four, format!("{place};{four};i32;i32"));
    }
    let samples = filters && !writes;
    for (holds, verb, reference) in [(true, "", ""), (depth, "_compare", ";float")] {
        let (holds, sample, at) =
            (holds && samples, format!("sample{verb}"), at.clone() + reference);
        add(holds, &sample, end, one, format!("{at}{offset};i1;float;level;i32"));
        let gradients = format!("{at};{floats};{floats};level{offset};i32");
        add(holds && axes > 1, &sample, &format!("_grad{end}"), one, gradients);
        let gather = format!("{at}{offset}{};i32", only(!depth, "i32"));
        add(holds && axes == 2, &format!("gather{verb}"), end, &four, gather);
    }
    let lod = format!(";sampler;{floats};i32");
    add(samples && axes > 1 && stage == "fragment", "calculate_clamped_lod", "", "float", lod);
    all
}

/// A function that makes each call, with operands from a buffer and results to it.
fn module(shape: &str, axes: usize, texel: Texel, writes: bool, stage: &str) -> String {
    let mut text = String::from(
        "define void @f(ptr addrspace(1) %t, ptr addrspace(2) %s, ptr addrspace(1) %data) {\n",
    );
    let mut declarations = String::new();
    for (call, [name, result, operands]) in
        calls(shape, axes, texel, writes, stage).iter().enumerate()
    {
        let (mut types, mut args) = (String::new(), String::new());
        for (index, operand) in operands.split(';').skip(1).enumerate() {
            let (ty, value) = match operand {
                "sampler" => ("ptr addrspace(2)", "%s".into()),
                "level" => ("float", "0.0".into()),
                ty => {
                    _ = writeln!(text, "%a{call}.{index} = load {ty}, ptr addrspace(1) %data");
                    (ty, format!("%a{call}.{index}"))
                }
            };
            _ = write!(types, ", {ty}");
            _ = write!(args, ", {ty} {value}");
        }
        _ = writeln!(declarations, "declare {result} @air.{name}(ptr addrspace(1){types})");
        let line = format!("call {result} @air.{name}(ptr addrspace(1) %t{args})");
        _ = match result.as_str() {
            "void" => writeln!(text, "{line}"),
            _ => {
                writeln!(text, "%r{call} = {line}\nstore {result} %r{call}, ptr addrspace(1) %data")
            }
        };
    }
    let metal = if shape == "texture_buffer" { shape.into() } else { shape.replacen('_', "", 1) };
    let (scalar, access) = (texel[0], if writes { "read_write" } else { "sample" });
    format!(
        r#"{text}ret void
}}
{declarations}!air.{stage} = !{{!0}}
!0 = !{{ptr @f, !{{}}, !{{!1, !2, !3}}}}
!1 = !{{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.{access}", !"air.arg_type_name", !"{metal}<{scalar}, {access}>"}}
!2 = !{{i32 1, !"air.sampler", !"air.location_index", i32 0, i32 1}}
!3 = !{{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}}
"#
    )
}

#[test]
fn every_operation_on_every_texture_becomes_a_pipeline() {
    let folder = tempfile::tempdir().unwrap();
    let mut count = 0;
    for (turn, (shape, axes)) in SHAPES.into_iter().enumerate() {
        let (depth, several) = (shape.contains("depth"), shape.contains("_ms"));
        // A colour texture meets each texel and each stage, in another pairing for each shape.
        for (index, stage) in ["kernel", "vertex", "fragment"].into_iter().enumerate() {
            let texel = if depth { ["float", "float", ".f32"] } else { TEXELS[(turn + index) % 3] };
            for writes in [false, true].into_iter().filter(|&it| !(it && (depth || several))) {
                let path = folder.path().join(format!("{shape}-{stage}-{writes}.ll"));
                std::fs::write(path, module(shape, axes, texel, writes, stage)).unwrap();
                count += 1;
            }
        }
    }
    for words in ["--check driver", "--target portable"] {
        let census = command().words("census --json -").words(words).arg(folder.path()).run();
        let records = census.success();
        let failures: Vec<_> = records.lines().filter(|it| !it.contains(r#""pass""#)).collect();
        assert_eq!((records.lines().count(), failures), (count, Vec::new()));
    }
}
