//! Grids, indirect counts, threadgroup memory, and the order of dispatches.

use super::*;

/// What `edges` writes, by Metal's rules for the threadgroups at a grid's edge.
fn edges(grid: [u32; 3], threadgroup: [u32; 3]) -> impl Iterator<Item = [u32; 4]> {
    (0..grid.iter().product()).map(move |n: u32| {
        let at = [n % grid[0], n / grid[0] % grid[1], n / grid[0] / grid[1]];
        let [x, y, z] = [0, 1, 2].map(|i| at[i] % threadgroup[i]);
        let side = |i: usize, local| threadgroup[i].min(grid[i] - (at[i] - local));
        let (width, height, depth) = (side(0, x), side(1, y), side(2, z));
        let (index, count) = ((z * height + y) * width + x, width * height * depth);
        [width | height << 8 | depth << 16, index, count - index, 32.min(count - index / 32 * 32)]
    })
}

/// Launches `edges` on each grid in one submission. Each launch could reach the room of the next.
fn check_grids(host: &Host, grids: &[[u32; 3]], threadgroup: [u32; 3]) -> Result<()> {
    let room = |grid: &[u32; 3]| (grid.iter().product::<u32>() + 1).next_multiple_of(16) as usize;
    let kernel = host.kernel("edges")?;
    let out = host.runtime.buffer(16 * grids.iter().map(room).sum::<usize>() as u64)?;
    host.submit(|commands| {
        let mut offset = 0;
        for &grid in grids {
            commands.dispatch(
                &kernel,
                Bound::new().buffer(0, &out.slice(offset..)?),
                grid,
                threadgroup,
            )?;
            offset += 16 * room(&grid) as u64;
        }
        Ok(())
    })?;
    let mut found = values::<[u32; 4]>(&out.read()?).into_iter();
    for &grid in grids {
        let expected = edges(grid, threadgroup).chain(std::iter::repeat([0; 4])).take(room(&grid));
        for (thread, expected) in expected.enumerate() {
            assert_eq!(found.next(), Some(expected), "thread {thread} of {grid:?}");
        }
    }
    assert_eq!(kernel.pipeline_count(), 2);
    Ok(())
}

#[test]
fn a_thousand_lengths_take_two_pipelines_with_barriers_and_simd_groups() {
    with_both(|host| check_grids(host, &Vec::from_iter((1..=1000).map(|n| [n, 1, 1])), [48, 1, 1]));
}

#[test]
fn edges_have_their_true_size_in_two_and_three_dimensions() {
    with_both(|host| {
        let flat = (0..14 * 12).map(|n| [1 + n % 14, 1 + n / 14, 1]);
        check_grids(host, &Vec::from_iter(flat), [7, 6, 1])?;
        let solid = (0..6 * 5 * 7).map(|n| [1 + n % 6, 1 + n / 6 % 5, 1 + n / 30]);
        check_grids(host, &Vec::from_iter(solid), [5, 4, 3])
    });
}

#[test]
fn ragged_grids_share_one_pipeline() {
    with_both(|host| {
        let (kernel, out) = (host.kernel("number")?, host.runtime.buffer(4 * 1280)?);
        let mut bound = Bound::new();
        bound.buffer(0, &out);
        for length in 1025..1065 {
            host.submit(|commands| {
                commands.dispatch(&kernel, &bound, [length, 1, 1], [256, 1, 1])
            })?;
            assert!(words(&out).into_iter().eq((0..1280).map(|i| if i < length { i } else { 0 })));
        }
        assert_eq!(kernel.pipeline_count(), 1);
        Ok(())
    });
}

#[test]
fn a_grid_may_have_more_threadgroups_than_the_device_takes_at_once() {
    with_both(|host| {
        let length = 2 * host.runtime.description().limits().groups[0] + 3;
        let (kernel, out) = (host.kernel("number")?, host.runtime.buffer(4 * u64::from(length))?);
        host.submit(|it| {
            it.dispatch(&kernel, Bound::new().buffer(0, &out), [length, 1, 1], [2, 1, 1])
        })?;
        assert!(words(&out).into_iter().eq(0..length));
        Ok(())
    });
}

/// The chain is long enough to need several pools of descriptors, and several buffers of uploads.
#[test]
fn each_dispatch_and_copy_sees_what_the_earlier_ones_wrote() {
    with_both(|host| {
        let (kernel, mut expected) = (host.kernel("step")?, [5_u32, 6]);
        let buffers = [host.runtime.buffer(8)?, host.runtime.buffer(8)?, host.runtime.buffer(8)?];
        // The second submission uses the memory of the first again.
        for _ in 0..2 {
            host.submit(|commands| {
                commands.write(&buffers[0], &bytes(&expected))?;
                let mut bound = Bound::new();
                for n in 0..600_u32 {
                    let [from, to] = [n, n + 1].map(|it| &buffers[it as usize % 2]);
                    bound.buffer(0, to).buffer(1, from).bytes(2, &n.to_le_bytes());
                    commands.dispatch(&kernel, &bound, [2, 1, 1], ONE)?;
                    expected = [1, 0].map(|i| expected[i].wrapping_mul(3).wrapping_add(n));
                }
                commands.copy(&buffers[0], &buffers[2])
            })?;
            assert_eq!(words(&buffers[2]), expected);
        }
        assert_eq!(kernel.pipeline_count(), 1);
        Ok(())
    });
}

#[test]
fn an_indirect_dispatch_reads_the_counts_that_an_earlier_one_wrote() {
    with_both(|host| {
        let [step, grid, edged] = ["step", "grid", "edges"].map(|it| host.kernel(it).unwrap());
        let (counts, out) = (host.runtime.buffer(32)?.slice(4..)?, host.runtime.buffer(32)?);
        let threads = host.runtime.buffer(16 * 40 * 6 * 4)?;
        let mut bound = Bound::new();
        // These become 5, 2 and 2.
        bound.buffer(0, &counts).buffer(1, &host.words(&[0, 1, 0, 0])?).bytes(2, &bytes(&[2_u32]));
        host.submit(|commands| {
            commands.dispatch(&step, &bound, [4, 1, 1], ONE)?;
            commands.dispatch_indirect(&grid, bound.buffer(0, &out), &counts, [8, 3, 2])?;
            commands.dispatch_indirect(&edged, bound.buffer(0, &threads), &counts, [8, 3, 2])
        })?;
        let found = words(&out);
        assert_eq!([&found[..3], &found[4..7]], [[5, 2, 2], [40, 6, 4]]);
        assert!(values::<[u32; 4]>(&threads.read()?).into_iter().eq(edges([40, 6, 4], [8, 3, 2])));

        let (none, out) = (host.words(&[5, 0, 1])?, host.runtime.buffer(32)?);
        host.submit(|it| it.dispatch_indirect(&grid, bound.buffer(0, &out), &none, [8, 3, 2]))?;
        assert_eq!((words(&out), grid.pipeline_count()), (vec![0; 8], 1));
        Ok(())
    });
}

#[test]
fn threadgroup_lengths_take_a_few_pipelines() {
    with_both(|host| {
        let (kernel, out) = (host.kernel("swap")?, host.runtime.buffer(8)?);
        let mut bound = Bound::new();
        for last in (1..8192_u32).step_by(130) {
            bound.buffer(0, &out).bytes(2, &bytes(&[last])).threadgroup_memory(0, 4 * (last + 1));
            host.run(&kernel, &bound, 2)?;
            assert_eq!(words(&out), [last + 1, last]);
        }
        // 1, 2, 4, 8, 16 and 32 KiB.
        assert_eq!(kernel.pipeline_count(), 6);
        Ok(())
    });
}

#[test]
fn threads_share_a_runtime_and_its_kernels() {
    with_both(|host| {
        let kernel = host.kernel("number")?;
        let work = |length: u32| -> Result<()> {
            let out = host.runtime.buffer(4 * u64::from(length))?;
            let mut bound = Bound::new();
            bound.buffer(0, &out);
            host.submit(|commands| commands.dispatch(&kernel, &bound, [length, 1, 1], [8, 1, 1]))?;
            assert!(words(&out).into_iter().eq(0..length));
            Ok(())
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (1..30).try_for_each(work).unwrap());
            }
        });
        assert_eq!(kernel.pipeline_count(), 2);
        Ok(())
    });
}

#[test]
fn a_wait_ends_when_its_time_is_up_or_the_work_is_done() {
    use std::time::Duration;
    with_models(&[BindingModel::Descriptors], |host| {
        const THREADS: u32 = 1 << 20;
        let (kernel, out) = (host.kernel("number")?, host.runtime.buffer(4 * u64::from(THREADS))?);
        let mut commands = host.runtime.commands()?;
        for _ in 0..20 {
            commands.dispatch(
                &kernel,
                Bound::new().buffer(0, &out),
                [THREADS, 1, 1],
                [64, 1, 1],
            )?;
        }
        let submission = commands.submit()?;
        assert!(!submission.wait_for(Duration::ZERO));
        while !submission.wait_for(Duration::from_millis(5)) {}
        assert!(submission.is_finished() && submission.wait_for(Duration::ZERO));
        submission.wait().map(drop)
    });
}
