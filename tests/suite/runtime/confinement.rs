//! With `confine_addresses`, a stray address or id acts as null.

use super::refusals::refused;
use super::*;
use metal2vulkan::reflection::Dimension;

const CONFINED: &[u8] = include_bytes!("confined.ll");

/// Addresses that no process has mapped, or that wrap around with an offset.
const WILD: [u64; 6] = [0, 8, 1 << 20, 0xdead_beef_0000_0000, 1 << 63, u64::MAX - 3];

pub fn with_confinement(work: impl Fn(&Host) -> Result<()>) {
    with_both(|host| {
        let mut host = host.clone();
        host.options.confine_addresses = true;
        work(&host)
    });
}

fn kernel(host: &Host, name: &str) -> Result<Kernel> {
    host.runtime.kernel(&Library::open(CONFINED)?.translate(name, &host.options)?)
}

fn address(buffer: &Buffer, offset: i64) -> u64 {
    buffer.address().unwrap().wrapping_add_signed(offset)
}

/// Runs a thread for each link, and gives this many words of `out`.
fn follow(
    host: &Host,
    kernel: &Kernel,
    links: &[u64],
    reachable: &[Buffer],
    count: usize,
) -> Result<Vec<u32>> {
    let (out, mut bound) = (host.words(&vec![!0; count])?, Bound::new());
    bound.buffer(0, &out).bytes(1, &bytes(links)).reachable(reachable);
    host.run(kernel, &bound, links.len() as u32).map(|()| words(&out))
}

#[test]
fn each_word_of_a_buffer_is_reached_only_inside_a_range() {
    with_confinement(|host| {
        let swap = kernel(host, "swap")?;
        // In words. They come in any order, and may be empty, overlap or touch.
        let all: [(u64, u64); 9] =
            [(20, 23), (2, 4), (9, 9), (30, 32), (11, 17), (12, 13), (4, 5), (7, 8), (25, 26)];
        for ranges in (0..=all.len()).map(|count| &all[..count]) {
            let data = host.words(&Vec::from_iter(1..=32))?;
            let slices = ranges.iter().map(|it| data.slice(4 * it.0..4 * it.1));
            let slices = slices.collect::<Result<Vec<_>>>()?;
            let links = Vec::from_iter((0..32).map(|word| address(&data, 4 * word)));
            let either = |inside: fn(u32) -> u32, outside: fn(u32) -> u32| {
                let is_inside =
                    |word: u32| ranges.iter().any(|it| (it.0..it.1).contains(&word.into()));
                Vec::from_iter((0..32).map(|n| if is_inside(n) { inside(n) } else { outside(n) }))
            };
            assert_eq!(follow(host, &swap, &links, &slices, 32)?, either(|n| n + 1, |_| 0));
            assert_eq!(words(&data), either(|n| n + 100, |n| n + 1));
        }
        assert_eq!(swap.pipeline_count(), 1);
        Ok(())
    });
}

#[test]
fn a_wild_a_misaligned_or_a_straddling_access_does_nothing() {
    with_confinement(|host| {
        for (name, written) in [("swap", 100), ("add", 12)] {
            let (kernel, data) = (kernel(host, name)?, host.words(&[7, 8, 9])?);
            let reachable = [data.slice(..10)?];
            let near = [-4, 1, 2, 8, 12, 1 << 32].map(|offset| address(&data, offset));
            // Alone, an address is the same in every lane.
            for link in WILD.into_iter().chain(near) {
                assert_eq!(follow(host, &kernel, &[link], &reachable, 1)?, [0], "{link:#x}");
            }
            let links = [&[address(&data, 0)][..], &WILD, &near].concat();
            let found = follow(host, &kernel, &links, &reachable, 13)?;
            assert_eq!((found[0], &found[1..]), (7, &[0; 12][..]));
            assert_eq!(words(&data), [written, 8, 9]);
        }
        Ok(())
    });
}

#[test]
fn vectors_neighbours_and_unaligned_words_keep_to_the_range() {
    with_confinement(|host| {
        let (four, unaligned) = (kernel(host, "four")?, kernel(host, "unaligned")?);
        let data = host.words(&Vec::from_iter(1..=12))?;
        let reachable = [data.slice(8..40)?];
        for (offset, expected) in [
            (16, [5, 6, 7, 8, 5, 6, 7, 8]),
            (12, [4, 5, 6, 7, 4, 5, 6, 7]),
            (32, [9, 10, 0, 0, 9, 10, 0, 0]),
            (0, [0, 0, 0, 0, 0, 0, 3, 4]),
        ] {
            assert_eq!(follow(host, &four, &[address(&data, offset)], &reachable, 8)?, expected);
        }
        for (offset, expected) in [(7, 0), (9, 4 << 24), (35, 10 << 8), (36, 10), (37, 0)] {
            let found = follow(host, &unaligned, &[address(&data, offset)], &reachable, 1)?;
            assert_eq!(found, [expected], "{offset}");
        }
        Ok(())
    });
}

#[test]
fn a_copy_and_a_long_loop_stop_at_the_ends() {
    with_confinement(|host| {
        let (from, to) = (host.runtime.buffer_with(&[1; 8])?, host.runtime.buffer_with(&[9; 8])?);
        let mut bound = Bound::new();
        bound.bytes(1, &bytes(&[address(&to, 0), address(&from, 0), 4096]));
        host.run(&kernel(host, "copy")?, bound.reachable(&[from.slice(..3)?, to.slice(1..6)?]), 1)?;
        assert_eq!(to.read()?, [9, 1, 1, 0, 0, 0, 9, 9]);

        let data = host.words(&[1; 40_000])?;
        let every_other = (0..20_000).map(|word| data.slice(8 * word + 4..8 * word + 8));
        let reachable = every_other.collect::<Result<Vec<_>>>()?;
        let links = [address(&data, 0)];
        assert_eq!(follow(host, &kernel(host, "sum")?, &links, &reachable, 1)?, [20_000]);
        Ok(())
    });
}

#[test]
fn each_stage_of_a_draw_has_its_own_ranges() {
    with_confinement(|host| {
        let (library, mut descriptor) = (Library::open(CONFINED)?, RenderDescriptor::default());
        descriptor.vertex = Some(Function::new(&library, "place"));
        descriptor.fragment = Some(Function::new(&library, "shade"));
        descriptor.state = drawing_to("r32float");
        let pipeline = host.runtime.render_pipeline(&descriptor.translate(&host.options)?)?;
        let (target, data) =
            (host.target("r32float", 1)?, host.words(&[1_f32, 2.].map(f32::to_bits))?);
        let (first, second) = (address(&data, 0), address(&data, 4));
        for (links, expected) in [
            ([first, second], 3.),
            ([first, first], 1.),
            ([WILD[3], second], 2.),
            ([second, WILD[2]], 0.),
        ] {
            let [mut vertex, mut fragment] = [Bound::new(), Bound::new()];
            vertex.bytes(1, &links[0].to_le_bytes()).reachable(&[data.slice(..4)?]);
            fragment.bytes(1, &links[1].to_le_bytes()).reachable(&[data.slice(4..)?]);
            let mut call = DrawCall::new(&vertex, &fragment, 1);
            call.state.primitive = Primitive::Points;
            host.draw(&target, &pipeline, &call)?;
            assert_eq!(floats(&target), [expected]);
        }
        Ok(())
    });
}

#[test]
fn reachable_buffers_are_kept_and_must_be_of_the_runtime() {
    with_device_and_both(|device, host| {
        let mut host = host.clone();
        host.options.confine_addresses = true;
        let (swap, out, mut bound) = (kernel(&host, "swap")?, host.words(&[0])?, Bound::new());
        let data = host.words(&[7])?;
        bound.buffer(0, &out).bytes(1, &address(&data, 0).to_le_bytes()).reachable(&[data]);
        let _next = host.words(&[8])?;
        host.run(&swap, &bound, 1)?;
        assert_eq!(words(&out), [7]);
        bound.reachable(&[device.runtime()?.buffer(4)?]);
        refused(host.run(&swap, &bound, 1), &["a reachable buffer belongs to another runtime"]);
        Ok(())
    });
}

#[test]
fn an_id_that_names_nothing_of_its_type_is_null() {
    with_confinement(|host| {
        let (sample, double) = (host.kernel("sample_member")?, host.kernel("double")?);
        let run = |kernel, ids: [u64; 2]| -> Result<u32> {
            let (out, mut bound) = (host.words(&[!0; 4])?, Bound::new());
            host.run(kernel, bound.buffer(0, &out).bytes(1, &bytes(&ids)).bytes(2, &[0; 8]), 1)?;
            Ok(words(&out)[0])
        };
        let sampler = host.runtime.sampler(Default::default())?;
        let map = host.texture("r32float", &bytes(&[1.5_f32]), false)?;
        let result = host.texture("r32float", &bytes(&[0_f32]), true)?;
        let integers = host.texture("r32uint", &bytes(&[5_u32]), true)?;
        let mut row = TextureDescription::new(format("r32float"), [4, 1]);
        (row.dimension, row.writable) = (Dimension::Buffer, true);
        let row = host.runtime.texture(&row)?;
        let gone = host.texture("r32float", &bytes(&[2_f32]), true)?.id().0;
        let (map_id, sampler_id) = (map.id().0, sampler.id().0);

        assert_eq!(run(&sample, [map_id, sampler_id])?, 1.5_f32.to_bits());
        let nothing = [0, 1000, 16_383, 1 << 20, 0x7fff_ffff, 1 << 32, u64::MAX];
        for id in nothing.into_iter().chain([gone, integers.id().0, row.id().0]) {
            assert_eq!(run(&sample, [id, sampler_id])?, 0, "{id:#x}");
            assert_eq!(run(&double, [id, id])?, 0, "{id:#x}");
        }
        for id in nothing {
            assert_eq!(run(&sample, [map_id, id])?, 0, "{id:#x}");
        }
        // An id that only claims to be writable gets no write.
        assert_eq!(run(&double, [map_id, result.id().0 & !0xffff_ffff | map_id & 0xffff])?, 1);
        assert_eq!(run(&double, [map_id, result.id().0])?, 1);
        assert_eq!((floats(&map), floats(&result)), (vec![1.5], vec![3.]));
        Ok(())
    });
}

#[test]
fn only_a_module_that_needs_a_check_changes() {
    let library = Library::open(KERNELS).unwrap();
    for binding_model in [BindingModel::Descriptors, BindingModel::Table] {
        // Descriptors refuse that one, since it shows an address.
        for name in library.entries().iter().map(|it| &it.name).filter(|it| *it != "point") {
            let [plain, confined] = [false, true].map(|confines| {
                let mut options = Options::default();
                (options.binding_model, options.confine_addresses) = (binding_model, confines);
                library.translate(name, &options).unwrap()
            });
            let needs = ["follow", "sample_member", "double"].contains(&name.as_str());
            let lists = confined.reflection.descriptors.iter().filter(|it| it.lists_reachable);
            assert_eq!(lists.count(), usize::from(needs), "{name}");
            let is_same = (plain.words, plain.reflection) == (confined.words, confined.reflection);
            assert_eq!(is_same, !needs, "{name}");
        }
    }
}
