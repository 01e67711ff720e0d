//! Integers on a target without `shaderInt64`, against Rust's 128-bit arithmetic.

use crate::support::*;
use metal2vulkan::engine::Launch;

/// `%r` from `%a` and `%b`, where `T` is their type, `F` a float and `B` a Boolean of their shape;
/// and the same from the unsigned and the signed operands. `%n` is a shift count and `%d` is not 0.
type Row = (&'static str, fn(Operands) -> i128);

#[derive(Clone, Copy)]
struct Operands {
    unsigned: [i128; 2],
    signed: [i128; 2],
    count: u32,
}

const ROWS: &[Row] = &[
    ("%r = add T %a, %b", |x| x.signed[0] + x.signed[1]),
    ("%r = sub T %a, %b", |x| x.signed[0] - x.signed[1]),
    ("%r = mul T %a, %b", |x| x.signed[0] * x.signed[1]),
    ("%r = xor T %a, %b", |x| x.signed[0] ^ x.signed[1]),
    ("%r = shl T %a, %n", |x| x.signed[0] << x.count),
    ("%r = lshr T %a, %n", |x| x.unsigned[0] >> x.count),
    ("%r = ashr T %a, %n", |x| x.signed[0] >> x.count),
    ("%r = udiv T %a, %d", |x| x.unsigned[0] / (x.unsigned[1] | 1)),
    ("%r = urem T %a, %d", |x| x.unsigned[0] % (x.unsigned[1] | 1)),
    ("%r = sdiv T %a, %d", |x| x.signed[0] / (x.signed[1] | 1)),
    ("%r = srem T %a, %d", |x| x.signed[0] % (x.signed[1] | 1)),
    ("%r = call T @llvm.smin(T %a, T %b)", |x| x.signed[0].min(x.signed[1])),
    ("%r = call T @llvm.umax(T %a, T %b)", |x| x.unsigned[0].max(x.unsigned[1])),
    ("%r = call T @llvm.abs(T %a, i1 false)", |x| x.signed[0].abs()),
    ("%r = call T @llvm.ctpop(T %a)", |x| x.unsigned[0].count_ones().into()),
    ("%c = icmp sle T %a, %b\n%r = sext B %c to T", |x| -i128::from(x.signed[0] <= x.signed[1])),
    ("%c = icmp ugt T %a, %b\n%r = zext B %c to T", |x| (x.unsigned[0] > x.unsigned[1]).into()),
    ("%c = icmp ne T %a, %b\n%r = select B %c, T %b, T zeroinitializer", |x| {
        if x.signed[0] == x.signed[1] { 0 } else { x.signed[1] }
    }),
    ("%c = ashr T %a, ONE\n%f = sitofp T %c to F\n%r = fptosi F %f to T", |x| {
        (x.signed[0] >> 1) as f32 as i128
    }),
    ("%c = lshr T %a, ONE\n%f = uitofp T %c to F\n%r = fptoui F %f to T", |x| {
        (x.unsigned[0] >> 1) as f32 as i128
    }),
];

fn kernel(bits: u32, lanes: usize) -> String {
    let steps = ROWS.iter().enumerate().map(|(row, (code, _))| {
        let code = ["%r", "%c", "%f"].iter().fold(code.to_string(), |code, name| code.replace(name, &format!("{name}{row}")));
        format!("{code}\n%p{row} = getelementptr T, ptr addrspace(1) %at, i32 {}\nstore T %r{row}, ptr addrspace(1) %p{row}\n", row + 2)
    });
    let shape =
        |scalar: &str| if lanes == 1 { scalar.to_owned() } else { format!("<{lanes} x {scalar}>") };
    let text = format!(
        "define void @k(ptr addrspace(1) %data, i32 %id) {{
%at = getelementptr [{} x T], ptr addrspace(1) %data, i32 %id
%next = getelementptr T, ptr addrspace(1) %at, i32 1
%a = load T, ptr addrspace(1) %at
%b = load T, ptr addrspace(1) %next
%n = and T %b, MASK
%d = or T %b, ONE
{}ret void
}}
!air.kernel = !{{!0}}
!0 = !{{ptr @k, !{{}}, !{{!1, !2}}}}
!1 = !{{i32 0, !\"air.buffer\", !\"air.location_index\", i32 0, i32 1, !\"air.read_write\"}}
!2 = !{{i32 1, !\"air.thread_position_in_grid\"}}",
        ROWS.len() + 2,
        steps.collect::<String>()
    );
    let scalar = format!("i{bits}");
    let all = |n: u32| if lanes == 1 { n.to_string() } else { format!("splat ({scalar} {n})") };
    text.replace("ONE", &all(1))
        .replace("MASK", &all(bits - 1))
        .replace('T', &shape(&scalar))
        .replace('F', &shape("float"))
        .replace('B', &shape("i1"))
}

/// Has `run` execute the kernel `k` of a text, and checks every row on edge and random operands.
pub fn check_integers(bits: u32, lanes: usize, run: impl Fn(&str, &mut Launch)) {
    let mut random = fastrand::Rng::with_seed(bits.into());
    let edges = [0, 1, -1, 31, 32, 0xffff_ffff, 1 << 32, (1 << 41) + (1 << 17) + 2, i64::MAX];
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| [a, b])).collect();
    pairs.resize_with(256, || [(); 2].map(|()| random.i64(..) >> random.u32(..64)));
    let signed = |value: i128| value << (128 - bits) >> (128 - bits);
    // The least integer has no quotient by -1.
    pairs
        .iter_mut()
        .filter(|it| signed(it[0].into()) == -1 << (bits - 1))
        .for_each(|it| it[0] += 1);

    let (size, cells) = (bits as usize / 8, ROWS.len() + 2);
    let place = |sample: usize, cell: usize| {
        let start = ((sample / lanes * cells + cell) * lanes + sample % lanes) * size;
        start..start + size
    };
    let mut data = vec![0; pairs.len() * cells * size];
    for (sample, pair) in pairs.iter().enumerate() {
        (0..2).for_each(|cell| {
            data[place(sample, cell)].copy_from_slice(&pair[cell].to_le_bytes()[..size])
        });
    }
    let mut launch = Launch::new([(pairs.len() / lanes) as u32, 1, 1], [32, 1, 1]);
    launch.buffers.insert(0, data);
    run(&kernel(bits, lanes), &mut launch);
    for (sample, pair) in pairs.iter().enumerate() {
        let unsigned = pair.map(|it| i128::from(it) & ((1 << bits) - 1));
        let operands =
            Operands { unsigned, signed: unsigned.map(signed), count: pair[1] as u32 % bits };
        for (row, (code, expected)) in ROWS.iter().enumerate() {
            let found = &launch.buffers[&0][place(sample, row + 2)];
            assert_eq!(
                found,
                &expected(operands).to_le_bytes()[..size],
                "{code} of {unsigned:x?} in {lanes} x i{bits}"
            );
        }
    }
}

#[test]
fn sixty_four_bits_in_halves() {
    with_device(|device| {
        let mut options = options(device);
        options.target.int64 = false;
        for lanes in [1, 2] {
            check_integers(64, lanes, |text, launch| {
                let shader = metal2vulkan::translate(text.as_bytes(), &options).unwrap();
                assert!(!shader.reflection.features.contains(&"shaderInt64".into()));
                device.run(&shader, launch).unwrap();
            });
        }
    });
}
