//! Draws of patches: their counts, their buffers, and their refusals.

use super::refusals::refused;
use super::*;
use metal2vulkan::engine::{Attribute, Draw, Patches, Texture as Texels};
use metal2vulkan::pipeline::{FactorStep, Step, Tessellation};

/// The factors of a quad that is drawn whole, and of one that is left out, as `half`.
const DRAWN: [u16; 6] = [0x3c00; 6];
const CULLED: [u16; 6] = [0; 6];

/// The pipeline of `tiles`, whose control points are floats in buffer 3.
pub fn translate(
    host: &Host,
    stride: Option<u32>,
    change: impl Fn(&mut Tessellation),
) -> Result<Pipeline> {
    let (library, mut descriptor) = (Library::open(GEOMETRY)?, RenderDescriptor::default());
    descriptor.vertex = Some(Function::new(&library, "tiles"));
    descriptor.fragment = Some(Function::new(&library, "copy"));
    descriptor.state = draws::with_attribute("r32float", "r32float", stride, Step::PerControlPoint);
    change(&mut descriptor.state.tessellation);
    descriptor.translate(&host.options)
}

fn pipeline(
    host: &Host,
    stride: Option<u32>,
    change: impl Fn(&mut Tessellation),
) -> Result<RenderPipeline> {
    host.runtime.render_pipeline(&translate(host, stride, change)?)
}

/// Control point n has the value n + 1.
fn control_points() -> Vec<u8> {
    bytes(&[1_f32, 2., 3., 4., 5., 6., 7., 8.])
}

fn drawn(host: &Host, pipeline: &RenderPipeline, call: &PatchCall) -> Result<Vec<f32>> {
    let target = host.target("r32float", 4)?;
    host.submit(|commands| commands.pass(&cleared(&target))?.draw_patches(pipeline, call))?;
    Ok(floats(&target))
}

#[test]
fn direct_and_indirect_draws_share_a_pipeline() {
    with_both(|host| {
        let (pipeline, mut bound) = (pipeline(host, Some(4), |_| ())?, Bound::new());
        pipeline.prepare(DrawState::default())?;
        let (factors, order) = (host.runtime.buffer_with(&bytes(&DRAWN))?, host.words(&[9, 3, 0])?);
        let mut call = PatchCall::new(bound.bytes(3, &control_points()), &NOTHING, &factors, 2);
        assert_eq!(drawn(host, &pipeline, &call)?, picture(&[&[1., 2.]]));

        // The patches, the instances, the first patch and the base instance.
        let counts = host.words(&[9, 2, 2, 1, 1])?.slice(4..)?;
        let direct =
            PatchCounts::Direct { patches: 2, first_patch: 1, instances: 2, base_instance: 1 };
        for counts in [direct, PatchCounts::Indirect(&counts)] {
            (call.counts, call.patch_indices) = (counts, None);
            assert_eq!(
                drawn(host, &pipeline, &call)?,
                picture(&[&[], &[0., 2., 3.], &[0., 2., 3.]])
            );
        }
        assert_eq!(pipeline.pipeline_count(), 1);
        for counts in [direct, PatchCounts::Indirect(&counts)] {
            (call.counts, call.patch_indices) = (counts, Some(&order));
            let row = [1., 0., 0., 4.];
            assert_eq!(drawn(host, &pipeline, &call)?, picture(&[&[], &row, &row]));
        }
        let no_factors = host.runtime.buffer(0)?;
        let none = PatchCall::new(call.vertex, &NOTHING, &no_factors, 0);
        assert_eq!(drawn(host, &pipeline, &none)?, picture(&[]));
        Ok(())
    });
}

#[test]
fn factors_and_indices_lie_at_any_offset_of_their_own_size() {
    with_both(|host| {
        let pipeline = pipeline(host, Some(4), |it| {
            (it.step, it.index_bits, it.is_scaled) =
                (FactorStep::PerPatchAndPerInstance, Some(16), true);
        })?;
        let factors = [&[7][..], &DRAWN, &CULLED, &[7], &CULLED, &DRAWN].concat();
        let factors = host.runtime.buffer_with(&bytes(&factors))?.slice(2..)?;
        let (points, mut bound) =
            (host.runtime.buffer_with(&bytes(&[0_u16, 7, 5]))?.slice(2..)?, Bound::new());
        let counts = host.words(&[2, 2, 0, 0])?;
        let mut call = PatchCall::new(bound.bytes(3, &control_points()), &NOTHING, &factors, 0);
        (call.instance_stride, call.scale, call.control_point_indices) = (26, 2.0, Some(&points));
        call.counts = PatchCounts::Indirect(&counts);
        assert_eq!(drawn(host, &pipeline, &call)?, picture(&[&[8.], &[0., 6.]]));
        Ok(())
    });
}

#[test]
fn the_encoder_can_set_the_stride() {
    with_both(|host| {
        let (pipeline, mut bound) = (pipeline(host, None, |_| ())?, Bound::new());
        let factors = host.runtime.buffer_with(&bytes(&DRAWN))?;
        let draw =
            |bound: &Bound| drawn(host, &pipeline, &PatchCall::new(bound, bound, &factors, 3));
        refused(draw(bound.bytes(3, &control_points())), &["the stride of buffer 3"]);
        refused(pipeline.prepare(DrawState::default()), &["the stride of buffer 3"]);
        for (stride, row) in [(4, [1., 2., 3.]), (12, [1., 4., 7.]), (0, [1.; 3])] {
            assert_eq!(draw(bound.stride(3, stride))?, picture(&[&row]));
        }
        Ok(())
    });
}

#[test]
fn a_draw_that_does_not_fit_is_refused() {
    with_both(|host| {
        let (pipeline, mut bound) =
            (pipeline(host, Some(4), |it| it.step = FactorStep::PerPatch)?, Bound::new());
        let (factors, two) = (host.runtime.buffer(24)?, host.words(&[0, 0])?);
        let sound = PatchCall::new(bound.bytes(3, &control_points()), &NOTHING, &factors, 2);
        let three =
            PatchCounts::Direct { patches: 2, first_patch: 1, instances: 1, base_instance: 0 };
        let one = two.slice(4..)?;
        let mut calls = [sound; 6];
        calls[0].counts = three;
        calls[1].counts = PatchCounts::Indirect(&two);
        calls[2].patch_indices = Some(&one);
        calls[3].control_point_indices = Some(&two);
        calls[4].control_points = Some(4);
        calls[5].vertex = &NOTHING;
        let faults = [
            "factor buffer has 24 bytes, and the draw needs 36",
            "counts are 8 bytes at offset 0, and need 16",
            "patch index buffer has 4 bytes, and the draw needs 8",
            "the pipeline takes none",
            "4 control points, and the function takes 1",
            "the vertex function uses buffer 3",
        ];
        for (call, fault) in calls.iter().zip(faults) {
            refused(drawn(host, &pipeline, call), &[fault]);
        }
        let target = host.target("r32float", 4)?;
        refused(
            host.draw(&target, &pipeline, &points(sound.vertex, 1)),
            &["draws patches, and not vertices"],
        );
        let of_vertices = host.pipeline(["dots", "copy"], drawing_to("r32float"))?;
        refused(drawn(host, &of_vertices, &sound), &["draws vertices, and not patches"]);
        Ok(())
    });
}

#[test]
fn the_reference_engine_refuses_an_index_that_is_too_wide() {
    let (library, mut descriptor) = (Library::open(GEOMETRY).unwrap(), RenderDescriptor::default());
    descriptor.vertex = Some(Function::new(&library, "tiles"));
    descriptor.fragment = Some(Function::new(&library, "copy"));
    let (mut draw, mut patches) = (Draw::new([4, 4]), Patches::new(2, bytes(&DRAWN)));
    (patches.tessellation.index_bits, patches.control_point_indices) =
        (Some(16), Some(vec![3, 65_536]));
    draw.patches = Some(patches);
    let drawn = descriptor.interpret(&Options::default(), &mut draw);
    refused(drawn, &["65536 does not fit in 16 bits"]);
}

#[test]
fn the_one_shot_engine_draws_them() {
    with_device_and_both(|device, host| {
        let pipeline = translate(host, None, |it| it.index_bits = Some(16))?;
        let (mut draw, mut patches) = (Draw::new([4, 4]), Patches::new(2, bytes(&DRAWN)));
        let mut attribute = Attribute::new(format("r32float"), 3);
        attribute.stride = 8;
        draw.attributes.insert(0, attribute);
        draw.vertex.buffers.insert(3, control_points());
        draw.colors.insert(0, Texels::new(format("r32float"), [4, 4, 1])?);
        refused(device.draw_pipeline(&pipeline, &mut draw), &["draws patches, and not vertices"]);
        let mut draw_with = |patches: &Patches| {
            draw.patches = Some(patches.clone());
            device
                .draw_pipeline(&pipeline, &mut draw)
                .map(|()| values::<f32>(&draw.colors[&0].bytes))
        };
        refused(draw_with(&patches), &["the state of the tessellator"]);
        (patches.tessellation.index_bits, patches.control_point_indices) =
            (Some(16), Some(vec![3, 65_536]));
        refused(draw_with(&patches), &["65536 does not fit in 16 bits"]);
        patches.control_point_indices = Some(vec![3, 1]);
        assert_eq!(draw_with(&patches)?, picture(&[&[7., 3.]]));
        device.create_pipeline(&Library::open(GEOMETRY)?.translate("tiles", &host.options)?)
    });
}
