//! The reference engine through the library: expectations, draws and unset constants.

use crate::support::{bytes, values};
use metal2vulkan::engine::{Draw, Launch, Pointer, Primitive, Texture};
use metal2vulkan::pipeline::{Function, RenderDescriptor};
use metal2vulkan::{Library, Options};

const CONSTANTS: &str = r#"
@used = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer"
@idle = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer"
define float @paint() {
  %value = load float, ptr addrspace(2) @used
  ret float %value
}
!air.fragment = !{!0}
!air.function_constants = !{!1, !2}
!0 = !{ptr @paint, !{!{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float"}}, !{}}
!1 = !{ptr addrspace(2) @used, !"float", !"used", i32 3}
!2 = !{ptr addrspace(2) @idle, !"float", !"idle", i32 4}"#;

/// A draw into one square target of floats.
fn draw_of(side: u32) -> Draw {
    let mut draw = Draw::new([side; 2]);
    draw.colors.insert(0, Texture::new("r32float".parse().unwrap(), [side, side, 1]).unwrap());
    draw
}

#[test]
fn an_expectation_names_each_wrong_value() {
    let library = Library::open(include_bytes!("../../examples/saxpy.ll")).unwrap();
    let mut launch = Launch::new([2, 1, 1], [2, 1, 1]);
    let buffers = [&[2_f32][..], &[3., 4.], &[10., 20., 30.]];
    launch.buffers.extend((0..).zip(buffers.map(bytes)));
    let expected = library.expect("saxpy", &Options::default(), &launch).unwrap();
    assert_eq!((expected.written(), expected.open(), expected.order_matters()), (2, 0, false));
    assert!(expected.warnings().is_empty());
    launch.buffers.insert(2, bytes(&[16_f32, 28., 30.]));
    assert!(expected.differences(&launch).is_empty());
    launch.buffers.insert(2, bytes(&[16_f32, 29., 30.]));
    let [wrong] = &expected.differences(&launch)[..] else { panic!("one value is wrong") };
    let text = wrong.to_string();
    assert!(["offset 4", "29.0", "28.0"].iter().all(|it| text.contains(it)), "{text}");

    launch.grid[0] = 4;
    assert!(library.expect("saxpy", &Options::default(), &launch).is_err());
}

#[test]
fn a_fragment_function_alone_covers_the_target_with_its_own_constants() {
    let (library, mut draw) = (Library::open(CONSTANTS.as_bytes()).unwrap(), draw_of(2));
    let (mut descriptor, mut paint) =
        (RenderDescriptor::default(), Function::new(&library, "paint"));
    paint.constants.push(("used".into(), "2.5".into()));
    descriptor.fragment = Some(paint);
    assert!(descriptor.interpret(&Options::default(), &mut draw).unwrap().is_empty());
    assert_eq!(values::<f32>(&draw.colors[&0].bytes), [2.5; 4]);
}

#[test]
fn a_draw_ignores_confinement_and_names_the_stage_that_strays() {
    let library = Library::open(include_bytes!("runtime/confined.ll")).unwrap();
    let (mut descriptor, mut options) = (RenderDescriptor::default(), Options::default());
    descriptor.vertex = Some(Function::new(&library, "place"));
    descriptor.fragment = Some(Function::new(&library, "shade"));
    options.confine_addresses = true;
    let mut draw = draw_of(1);
    (draw.primitive, draw.vertices) = (Primitive::Points, 1);
    for (launch, value) in [(&mut draw.vertex, 1_f32), (&mut draw.fragment, 2.)] {
        launch.buffers.extend([(1, vec![0; 8]), (2, bytes(&[value]))]);
        launch.pointers.push(Pointer::new(1, 0, 2, 0));
    }
    descriptor.interpret(&options, &mut draw).unwrap();
    assert_eq!(values::<f32>(&draw.colors[&0].bytes), [3.]);
    draw.fragment.pointers[0].target_offset = 4;
    let said = descriptor.interpret(&options, &mut draw).unwrap_err();
    assert!(said.message().starts_with("the fragment function: "), "{said:?}");
}

#[test]
fn only_a_constant_that_is_read_and_not_given_is_unset() {
    let unset = |given: &[&str]| {
        let mut options = Options::default();
        options.constants.extend(given.iter().map(|&it| (it.into(), "1".into())));
        let shader = metal2vulkan::translate(CONSTANTS.as_bytes(), &options).unwrap();
        Vec::from_iter(shader.unset_constants().iter().map(|it| it.index))
    };
    assert_eq!([unset(&[]), unset(&["idle"]), unset(&["used"])], [vec![3], vec![3], vec![]]);
}
