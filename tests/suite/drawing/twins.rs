//! Impeller ships each shader as AIR and, from the same source, as SPIR-V. Each pair of our
//! translations must draw what the pair of their twins draws. `TWIN_ROUNDS=N` tries N sets of inputs.

use super::greatest_difference;
use crate::support::{Run, bytes, command, corpus, files, options, tool, with_device};
use fastrand::Rng;
use metal2vulkan::engine::{Attribute, Device, Draw, Format, Launch, Primitive, Texture};
use metal2vulkan::reflection::{Filter, Numeric, SamplerState};
use metal2vulkan::{Bindings, Options, Shader, Stage, Validator};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};
use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs};

const SIDE: u32 = 48;
/// A picture with fewer colours than this proves nothing.
const COLOURS: usize = 32;
/// One gives no colour, and the other takes no argument and is transparent everywhere.
const UNDRAWN: [&str; 2] =
    ["clip_fragment_main", "conical_gradient_fill_strip_radial_fragment_main"];

/// One of Impeller's functions.
struct Function {
    name: String,
    text: String,
    /// Translated without constants, to find what it links with.
    shader: Shader,
}

/// Gives a twin's resources the places that ours have. Its uniform block is buffer 0, its storage
/// block is buffer 1, and its textures are numbered in the order of their bindings.
fn rebind(module: &mut Module, set: u32) {
    let (globals, bases) = (module.types_global_values.clone(), Bindings::default());
    let find = |id| globals.iter().find(|it| it.result_id == id).unwrap();
    let pointee =
        |variable: &Instruction| find(Some(find(variable.result_type).operands[1].unwrap_id_ref()));
    let decorated = |note: &Instruction, decoration| {
        let is_it = note.class.opcode == Op::Decorate
            && note.operands[1] == Operand::Decoration(decoration);
        is_it.then(|| find(Some(note.operands[0].unwrap_id_ref())))
    };
    let is_sampler = |variable| pointee(variable).class.opcode == Op::TypeSampler;
    let samplers = module
        .annotations
        .iter()
        .filter(|it| decorated(it, Decoration::Binding).is_some_and(is_sampler));
    let samplers: BTreeSet<_> = samplers.map(|it| it.operands[2].unwrap_literal_bit32()).collect();
    let mut read_only = Vec::new();
    for note in &mut module.annotations {
        if decorated(note, Decoration::DescriptorSet).is_some() {
            note.operands[2] = set.into();
        }
        let Some(variable) = decorated(note, Decoration::Binding) else { continue };
        let rank = samplers.range(..note.operands[2].unwrap_literal_bit32()).count() as u32;
        note.operands[2] = Operand::from(match variable.operands[0].unwrap_storage_class() {
            StorageClass::Uniform => {
                let operands = vec![note.operands[0].clone(), Decoration::NonWritable.into()];
                read_only.push(Instruction::new(Op::Decorate, None, None, operands));
                bases.buffers
            }
            StorageClass::StorageBuffer => bases.buffers + 1,
            _ if is_sampler(variable) => bases.samplers + rank,
            _ if pointee(variable).operands[1] == Dim::DimSubpassData.into() => bases.color_inputs,
            _ => bases.textures + rank,
        });
    }
    module.annotations.extend(read_only);
    for operand in module.types_global_values.iter_mut().flat_map(|it| &mut it.operands) {
        if *operand == StorageClass::Uniform.into() {
            *operand = StorageClass::StorageBuffer.into();
        }
    }
}

/// Joins an image and a sampler right before each use, as SPIR-V demands and `spirv-opt` omits.
fn join_at_uses(module: &mut Module) {
    let is_join = |it: &Instruction| it.class.opcode == Op::SampledImage;
    let joins: Vec<_> = module.all_inst_iter().filter(|it| is_join(it)).cloned().collect();
    let bound = &mut module.header.as_mut().unwrap().bound;
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut user in std::mem::take(&mut block.instructions) {
            let first = user.operands.first().and_then(Operand::id_ref_any);
            if let Some(join) = joins.iter().find(|join| join.result_id == first) {
                block.instructions.push(Instruction { result_id: Some(*bound), ..join.clone() });
                user.operands[0] = Operand::IdRef(*bound);
                *bound += 1;
            }
            block.instructions.push(user);
        }
    }
}

/// The twin that reads its target takes the mean of four samples. Here it reads the one four times.
fn read_one_sample(module: &mut Module) {
    for inst in module.all_inst_iter_mut() {
        match inst.class.opcode {
            Op::TypeImage => inst.operands[4] = 0u32.into(),
            Op::ImageRead => inst.operands.truncate(2),
            _ => {}
        }
    }
}

impl Function {
    /// Our translation, and the twin dressed in its reflection.
    fn both(&self, options: &Options) -> [Shader; 2] {
        let ours = metal2vulkan::translate(self.text.as_bytes(), options).unwrap();
        let mut opt = Command::new(tool("spirv-opt"));
        opt.arg(corpus(&format!("impeller-twins/{}.spv", self.name)))
            .words("--split-combined-image-sampler -o -");
        for (index, value) in &options.constants {
            opt.arg(format!("--set-spec-const-default-value={index}:{value}"));
        }
        let outcome = opt.run();
        outcome.success();
        let mut module = rspirv::dr::load_bytes(&outcome.stdout).unwrap();
        rebind(&mut module, u32::from(ours.reflection.stage == Stage::Fragment));
        join_at_uses(&mut module);
        read_one_sample(&mut module);
        let mut twin = ours.clone();
        twin.words = module.assemble();
        twin.reflection.descriptors.iter_mut().for_each(|descriptor| descriptor.read = true);
        [ours, twin]
    }

    /// Buffer 0, from the offset, size, length, type and name of each member in the metadata.
    fn uniforms(&self, rng: &mut Rng) -> Vec<u8> {
        let mut buffer = vec![0; 8192];
        let is_uniforms = |line: &&str| !line.contains("ColorPoint") && !line.contains("padding");
        for line in
            self.text.lines().filter(is_uniforms).filter_map(|line| line.split_once(" = !{"))
        {
            let fields: Vec<_> =
                line.1.split(", ").map(|it| it.trim_matches(['!', '"', '}'])).collect();
            let number = |field: &str| field.strip_prefix("i32 ")?.parse::<usize>().ok();
            for member in fields.chunks_exact(5) {
                let [Some(offset), Some(size), Some(length)] = [0, 1, 2].map(|i| number(member[i]))
                else {
                    break;
                };
                for word in 0..size * length.max(1) / 4 {
                    let value = self.value(member[4], word, rng);
                    let bits = if member[3] == "int" { value as u32 } else { value.to_bits() };
                    buffer[offset + 4 * word..][..4].copy_from_slice(&bits.to_le_bytes());
                }
            }
        }
        buffer
    }

    /// One number of a member or a function constant, such as Impeller might give.
    fn value(&self, name: &str, word: usize, rng: &mut Rng) -> f32 {
        let (some, is_diagonal) = (0.25 + 0.625 * rng.f32(), word.is_multiple_of(5));
        let mut choice = |count: u8| f32::from(rng.u8(..count));
        match name.trim_end_matches("_tmp") {
            "mvp" => {
                [1.8, 0.1, 0.0, 0.0, -0.1, 1.7, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -0.85, -0.9, 0.5, 1.0]
                    [word]
            }
            "matrix" | "uv_transform" | "color_m" => {
                if is_diagonal {
                    0.5 + some / 2.0
                } else {
                    (some - 0.5) / 4.0
                }
            }
            "color_v" => some / 8.0,
            "tile_mode" | "x_tile_mode" | "y_tile_mode" | "tmx" | "tmy" => choice(4),
            "input_alpha_output_alpha_tmx_tmy" if word > 1 => choice(4),
            "blend_type" => choice(15),
            "blend_mode" => 3.0 + choice(11),
            // Kind 2 is the one that is transparent everywhere.
            "kind" => [0.0, 1.0, 3.0][choice(3) as usize],
            "colors_length" | "sample_count" => 4.0,
            "stop_pairs" => {
                if word.is_multiple_of(2) {
                    (word / 2) as f32 / 3.0
                } else {
                    3.0
                }
            }
            "sample_data" => {
                if word % 4 < 2 {
                    some / 8.0
                } else {
                    some / 2.0
                }
            }
            "radius" if self.name.starts_with("morphology") => 2.0,
            "edge" => 1.0,
            "ratio" => 0.25,
            "half_texel" | "pixel_size" | "uv_offset" | "sigma_uv" | "focus_radius" => some / 8.0,
            "source_rect" => some / 4.0 + if word > 1 { 0.7 } else { 0.0 },
            "start_point" => some / 4.0,
            "center_adjust" => {
                if word > 1 {
                    some / 2.0
                } else {
                    0.5
                }
            }
            "r1_exponent_exponentInv" => [0.1, 2.5, 0.4, 0.0][word],
            "sInv_minEdge_scale" => [8.0, 0.5, 0.5, 0.0][word],
            "color_factor" => 0.0,
            name if name.ends_with("y_coord_scale") => 2.0 * choice(2) - 1.0,
            name if ["is_", "use_", "supports_", "morph_", "yuv_"]
                .iter()
                .any(|it| name.starts_with(it)) =>
            {
                choice(2)
            }
            _ => some,
        }
    }

    fn memory(&self, rng: &mut Rng) -> Launch {
        let mut launch = Launch::new([1; 3], [1; 3]);
        launch.buffers.insert(0, self.uniforms(rng));
        // Four stops of a gradient: a colour, its place, and 1 over the distance from the last.
        let stop = |index: u8| {
            [rng.f32(), rng.f32(), rng.f32(), 1.0, f32::from(index) / 3.0, 3.0, 0.0, 0.0]
        };
        launch.buffers.insert(1, bytes(&(0..4).flat_map(stop).collect::<Vec<_>>()));
        for index in 0..2 {
            let mut texture = Texture::new(Format::RGBA8, [7, 5, 1]).unwrap();
            texture.fill(|_| {
                let alpha = 0.5 + rng.f64() / 2.0;
                [rng.f64() * alpha, rng.f64() * alpha, rng.f64() * alpha, alpha]
            });
            let mut sampler = SamplerState::default();
            (sampler.mag_filter, sampler.min_filter) = (Filter::Linear, Filter::Linear);
            launch.textures.insert(index, texture);
            launch.samplers.insert(index, sampler);
        }
        launch
    }

    fn varyings(&self) -> usize {
        self.shader.reflection.graphics.as_ref().unwrap().varyings.len()
    }
}

/// Draws a pair and the pair of their twins, and gives the two pictures.
fn pictures(
    device: &Device,
    vertex: &Function,
    fragment: &Function,
    rng: &mut Rng,
) -> [Vec<u8>; 2] {
    let mut options = options(device);
    options.validator = Validator::Off;
    let vertices = vertex.both(&options);
    for constant in &fragment.shader.reflection.function_constants {
        options
            .constants
            .push((constant.index.to_string(), fragment.value(&constant.name, 0, rng).to_string()));
    }
    let fragments = fragment.both(&options);

    let mut draw = Draw::new([SIDE; 2]);
    (draw.vertex, draw.fragment) = (vertex.memory(rng), fragment.memory(rng));
    (draw.primitive, draw.vertices) = (Primitive::TriangleStrip, 4);
    for index in 0..8 {
        // The position is a square, and every other attribute is near one.
        let noise = if index == 0 { 0.0 } else { 0.4 };
        let corner = |at: u8| {
            [at & 1, at >> 1, 1 - (at & 1), 1].map(|it| f32::from(it) + noise * (rng.f32() - 0.5))
        };
        draw.vertex.buffers.insert(8 + index, bytes(&(0..4).flat_map(corner).collect::<Vec<_>>()));
        draw.attributes.insert(index, Attribute::new(Format::wide(Numeric::Float, 4), 8 + index));
    }
    let mut target = Texture::new(Format::RGBA8, [SIDE, SIDE, 1]).unwrap();
    target.fill(|_| [0.2, 0.4, 0.6, 0.8]);
    draw.colors.insert(0, target);
    [0, 1].map(|side| {
        let mut draw = draw.clone();
        let drawn = device.draw(&vertices[side], Some(&fragments[side]), &mut draw);
        drawn.unwrap_or_else(|error| {
            panic!("{} with {}, side {side}: {error}", vertex.name, fragment.name)
        });
        draw.colors[&0].bytes.clone()
    })
}

fn functions(device: &Device) -> Vec<Function> {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options(device));
    options.validator = Validator::Off;
    for library in files(&corpus("impeller"), "metallib") {
        command().words("extract --text").arg(library).arg("-o").arg(folder.path()).run().success();
    }
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(path).unwrap();
        let shader = metal2vulkan::translate(text.as_bytes(), &options).unwrap();
        Function { name: shader.reflection.entry.clone(), text, shader }
    };
    files(folder.path(), "ll")
        .into_iter()
        .map(read)
        .filter(|it| !UNDRAWN.contains(&&*it.name))
        .collect()
}

#[test]
fn impeller_draws_what_its_twins_draw() {
    with_device(|device| {
        let functions = functions(device);
        let (vertices, fragments): (Vec<_>, Vec<_>) =
            functions.iter().partition(|it| it.shader.reflection.stage == Stage::Vertex);
        // Each fragment function takes the vertex function that fits it best and has drawn least.
        let (mut pairs, mut turns) = (Vec::new(), vec![0; vertices.len()]);
        for &fragment in &fragments {
            let fitting = (0..vertices.len()).filter(|&it| {
                vertices[it].shader.reflection.check_link(&fragment.shader.reflection).is_ok()
            });
            let chosen = fitting
                .min_by_key(|&it| (vertices[it].varyings(), turns[it]))
                .expect(&fragment.name);
            turns[chosen] += 1;
            pairs.push((vertices[chosen], fragment));
        }
        let rounds = env::var("TWIN_ROUNDS").map_or(1, |it| it.parse().unwrap());
        let (mut rng, mut proved, mut faults) = (Rng::with_seed(1), BTreeSet::new(), Vec::new());
        for &(vertex, fragment) in pairs.iter().cycle().take(rounds * pairs.len()) {
            let [ours, twin] = pictures(device, vertex, fragment, &mut rng);
            let (difference, colours) =
                (greatest_difference(&ours, &twin), twin.chunks(4).collect::<BTreeSet<_>>().len());
            let line = format!(
                "{} with {}: {colours} colours, off by {difference}",
                fragment.name, vertex.name
            );
            println!("{line}");
            faults.extend((difference > 1).then_some(line));
            if colours >= COLOURS {
                proved.extend([&vertex.name, &fragment.name]);
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
        let fragments = proved.iter().filter(|name| name.contains("fragment")).count();
        println!(
            "{} shaders drew a varied picture, {fragments} of them fragment shaders",
            proved.len()
        );
        assert!(fragments >= 30);
    });
}
