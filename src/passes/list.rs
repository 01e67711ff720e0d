//! The passes, in order, each with its contract.

use super::contract::{Pass, Work};
use super::invariants::Invariant::*;
use super::{
    indices, lower_threads, maths, matrices, meshes, numbers, pointers, prepare, quirks,
    shared_layout, simd, simplify, stages, structurize, subroutines, tensors, textures, unroll,
};

/// From an entry point as it is inlined to bodies that the emitter only has to spell.
pub const TRANSLATION: &[Pass] = &[
    INLINE,
    EXPAND_MEMORY,
    Pass {
        name: "expand textures",
        work: Work::Program(textures::expand),
        requires: &[Pointers],
        establishes: &[TextureCallsExpanded],
        ends: &[ValuesSplit],
    },
    Pass {
        name: "expand async copies",
        work: Work::Program(|it| simd::copies::run(&mut it.module, &mut it.body)),
        requires: &[Pointers],
        establishes: &[AsyncCopiesExpanded],
        ends: &[ValuesSplit],
    },
    Pass {
        name: "infer matrix types",
        work: Work::Program(|it| matrices::retype::run(&mut it.module, &mut it.body)),
        requires: &[Pointers, MemoryIntrinsicsExpanded],
        establishes: &[MatricesTyped],
        ends: &[ValuesSplit],
    },
    Pass {
        name: "expand matrices",
        work: Work::Program(|it| matrices::expand::run(&mut it.module, &mut it.body)),
        requires: &[Pointers, MatricesTyped],
        establishes: &[MatricesExpanded],
        ends: &[ValuesSplit],
    },
    SPLIT_VALUES,
    CLEAN,
    Pass {
        name: "expand tensors",
        work: Work::Program(tensors::expand),
        requires: &[Pointers, Cleaned],
        establishes: &[TensorsExpanded],
        ends: &[],
    },
    Pass {
        name: "refuse",
        work: Work::EachBody(|module, body, _| prepare::refuse::run(module, body)),
        requires: &[
            Cleaned,
            TextureCallsExpanded,
            AsyncCopiesExpanded,
            MatricesExpanded,
            TensorsExpanded,
        ],
        establishes: &[Translatable],
        ends: &[],
    },
    Pass {
        name: "take gradients",
        work: Work::Program(textures::take_gradients),
        requires: &[Pointers, Translatable],
        establishes: &[GradientsTaken],
        ends: &[FragmentOpsLowered],
    },
    Pass {
        name: "check matrix extents",
        work: Work::Program(|it| matrices::extents::check(&mut it.module, &mut it.body)),
        requires: &[Cleaned, MatricesExpanded],
        establishes: &[MatrixExtentsChecked],
        ends: &[],
    },
    Pass {
        name: "shrink matrix arrays",
        work: Work::Program(|it| matrices::arrays::shrink(&mut it.module, &mut it.body)),
        requires: &[Pointers, Cleaned, MatrixExtentsChecked],
        establishes: &[MatrixArraysShrunk],
        ends: &[],
    },
    Pass {
        name: "unroll",
        work: Work::Program(unroll::run),
        requires: &[Pointers, Cleaned, MatrixArraysShrunk],
        establishes: &[LoopsUnrolled],
        ends: &[],
    },
    Pass {
        name: "keep infinities",
        work: Work::Program(numbers::infinities::keep),
        requires: &[Pointers, Cleaned],
        establishes: &[InfinitiesKept],
        ends: &[],
    },
    Pass {
        name: "keep denormals",
        work: Work::EachBody(numbers::denormals::keep),
        requires: &[Pointers, LoopsUnrolled, InfinitiesKept],
        establishes: &[DenormalsKept],
        ends: &[MathsLowered],
    },
    Pass {
        name: "fetch factors",
        work: Work::Program(|it| matrices::factors::fetch(&mut it.module, &mut it.body)),
        requires: &[Pointers, LoopsUnrolled, DenormalsKept],
        establishes: &[FactorsFetched],
        ends: &[],
    },
    Pass {
        name: "keep lanes in step",
        work: Work::Program(simd::keep_in_step),
        requires: &[Pointers, Translatable, FactorsFetched],
        establishes: &[LanesInStep],
        ends: &[ThreadsLowered],
    },
    Pass {
        name: "merge loads",
        work: Work::EachBody(pointers::runs::merge),
        requires: &[Pointers, LanesInStep],
        establishes: &[LoadsMerged],
        ends: &[],
    },
    Pass {
        name: "lower pointers",
        work: Work::Program(pointers::run),
        requires: &[
            Pointers,
            Translatable,
            ValuesSplit,
            GradientsTaken,
            MatrixArraysShrunk,
            DenormalsKept,
            LanesInStep,
            LoadsMerged,
        ],
        establishes: &[NoPointers],
        ends: &[Pointers, MathsLowered],
    },
    Pass {
        name: "lower stage",
        work: Work::Program(stages::lower),
        requires: &[NoPointers],
        establishes: &[FragmentOpsLowered],
        ends: &[MathsLowered],
    },
    Pass {
        name: "lower textures",
        work: Work::Program(textures::lower),
        requires: &[NoPointers, FragmentOpsLowered],
        establishes: &[TexturesLowered],
        ends: &[MathsLowered],
    },
    Pass {
        name: "lower threads",
        work: Work::Program(lower_threads::run),
        requires: &[NoPointers, FragmentOpsLowered, TexturesLowered, LanesInStep],
        establishes: &[ThreadsLowered],
        ends: &[MathsLowered],
    },
    Pass {
        name: "frame meshes",
        work: Work::Program(meshes::frame::run),
        requires: &[ThreadsLowered],
        establishes: &[MeshesFramed],
        ends: &[MathsLowered],
    },
    Pass {
        name: "lay out threadgroup memory",
        work: Work::Program(shared_layout::run),
        requires: &[NoPointers, ThreadsLowered, MeshesFramed],
        establishes: &[ThreadgroupMemoryLaidOut],
        ends: &[],
    },
    Pass {
        name: "guard address loads",
        work: Work::Program(quirks::eager_loads::run),
        requires: &[NoPointers, ThreadsLowered],
        establishes: &[AddressLoadsGuarded],
        ends: &[],
    },
    Pass {
        name: "share operations",
        work: Work::Program(subroutines::operations::share),
        requires: &[TexturesLowered, ThreadsLowered],
        establishes: &[OperationsShared],
        ends: &[MathsLowered],
    },
    LOWER_MATHS,
    Pass {
        name: "shrink i64",
        work: Work::EachBody(|module, body, _| numbers::shrink_i64::run(module, body)),
        requires: &[NoPointers, MathsLowered],
        establishes: &[I64Shrunk],
        ends: &[],
    },
    Pass {
        name: "legalise small types",
        work: Work::EachBody(numbers::legalise),
        requires: &[NoPointers, MathsLowered],
        establishes: &[SmallTypesLegal],
        ends: &[I64Legal],
    },
    Pass {
        name: "split i64",
        work: Work::EachBody(numbers::split_i64::run),
        requires: &[I64Shrunk, SmallTypesLegal],
        establishes: &[I64Legal],
        ends: &[],
    },
    Pass {
        name: "simplify",
        work: Work::EachBody(|module, body, _| simplify::run(module, body)),
        requires: &[I64Legal],
        establishes: &[Simplified],
        ends: &[RangeFaultsAvoided],
    },
    Pass {
        name: "define helper atomics",
        work: Work::Program(stages::helper_threads::define_atomics),
        requires: &[TexturesLowered, Simplified],
        establishes: &[HelperAtomicsDefined],
        ends: &[],
    },
    Pass {
        name: "avoid range faults",
        work: Work::EachBody(quirks::range_faults::run),
        requires: &[SmallTypesLegal, I64Legal],
        establishes: &[RangeFaultsAvoided],
        ends: &[],
    },
    #[cfg(feature = "wgsl")]
    Pass {
        name: "fit for web",
        work: Work::Program(super::web::fit),
        requires: &[Simplified, HelperAtomicsDefined, RangeFaultsAvoided],
        establishes: &[FitForWeb],
        ends: &[],
    },
    Pass {
        name: "structurize",
        work: Work::Program(structurize::run),
        requires: &[NoPointers],
        establishes: &[Structured],
        ends: &[],
    },
    Pass {
        name: "bound unrolling",
        work: Work::Program(quirks::deep_unrolling::run),
        requires: &[Structured],
        establishes: &[UnrollingBounded],
        ends: &[],
    },
    Pass {
        name: "bound indices",
        work: Work::Program(indices::run),
        requires: &[Structured, UnrollingBounded],
        establishes: &[IndicesInRange],
        ends: &[],
    },
    #[cfg(feature = "wgsl")]
    Pass {
        name: "finish for web",
        work: Work::Program(super::web::finish),
        requires: &[FitForWeb, Structured, IndicesInRange],
        establishes: &[FinishedForWeb],
        ends: &[],
    },
    Pass {
        name: "emit",
        work: Work::ContractOnly,
        requires: &[
            NoPointers,
            FragmentOpsLowered,
            TexturesLowered,
            ThreadsLowered,
            ThreadgroupMemoryLaidOut,
            AddressLoadsGuarded,
            MathsLowered,
            SmallTypesLegal,
            I64Legal,
            HelperAtomicsDefined,
            RangeFaultsAvoided,
            Structured,
            IndicesInRange,
            #[cfg(feature = "wgsl")]
            FinishedForWeb,
        ],
        establishes: &[],
        ends: &[],
    },
];

/// Folds the initialisers of function constants, to learn the values that decide the interface.
/// The maths library is lowered early, since a call with constant operands folds only then.
pub const CONSTANT_EVALUATION: &[Pass] = &[INLINE, EXPAND_MEMORY, SPLIT_VALUES, LOWER_MATHS, CLEAN];

const INLINE: Pass = Pass {
    name: "inline",
    work: Work::ContractOnly,
    requires: &[],
    establishes: &[Pointers],
    ends: &[],
};

const EXPAND_MEMORY: Pass = Pass {
    name: "expand memory",
    work: Work::EachBody(|module, body, _| prepare::expand::run(module, body)),
    requires: &[Pointers],
    establishes: &[MemoryIntrinsicsExpanded],
    ends: &[ValuesSplit],
};

const SPLIT_VALUES: Pass = Pass {
    name: "split values",
    work: Work::EachBody(|module, body, _| simplify::split_values::run(module, body)),
    requires: &[Pointers],
    establishes: &[ValuesSplit],
    ends: &[],
};

const CLEAN: Pass = Pass {
    name: "clean",
    work: Work::EachBody(|module, body, _| simplify::clean(module, body)),
    requires: &[Pointers, MemoryIntrinsicsExpanded, ValuesSplit],
    establishes: &[Cleaned],
    ends: &[],
};

const LOWER_MATHS: Pass = Pass {
    name: "lower maths",
    work: Work::EachBody(|module, body, options| maths::lower(module, body, &options.target)),
    requires: &[MemoryIntrinsicsExpanded, ValuesSplit],
    establishes: &[MathsLowered],
    ends: &[SmallTypesLegal, I64Legal],
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::contract::check_order;

    /// The neighbours in [`TRANSLATION`] of which neither needs the other to come first.
    const INDEPENDENT: &[(&str, &str)] = &[
        ("expand memory", "expand textures"),
        ("expand textures", "expand async copies"),
        ("expand async copies", "infer matrix types"),
        ("take gradients", "check matrix extents"),
        ("unroll", "keep infinities"),
        ("lay out threadgroup memory", "guard address loads"),
        ("guard address loads", "share operations"),
        ("shrink i64", "legalise small types"),
        ("define helper atomics", "avoid range faults"),
    ];

    fn fault_after_swapping(first: &str, second: &str) -> Option<String> {
        let position = |name| TRANSLATION.iter().position(|pass| pass.name == name).unwrap();
        let mut passes = TRANSLATION.to_vec();
        passes.swap(position(first), position(second));
        check_order(&passes).err().map(|error| error.message().to_owned())
    }

    #[test]
    fn the_lists_meet_their_contracts() {
        check_order(TRANSLATION).unwrap();
        check_order(CONSTANT_EVALUATION).unwrap();
    }

    #[test]
    fn swapping_dependent_neighbours_names_both() {
        for (first, second) in TRANSLATION.windows(2).map(|pair| (pair[0].name, pair[1].name)) {
            let fault = fault_after_swapping(first, second);
            assert_eq!(
                fault.is_none(),
                INDEPENDENT.contains(&(first, second)),
                "{first}, {second}"
            );
            let names =
                |text: &String| [first, second].iter().all(|it| text.contains(&format!("`{it}`")));
            assert!(fault.iter().all(names), "{first}, {second}: {fault:?}");
        }
    }

    #[test]
    fn a_fault_says_what_is_missing_and_why() {
        let too_early = fault_after_swapping("lower pointers", "lower threads").unwrap();
        assert!(too_early.contains(
            "`lower threads` requires NoPointers, which `lower pointers` establishes only later"
        ));
        let undone = fault_after_swapping("simplify", "avoid range faults").unwrap();
        assert!(undone.contains(
            "`emit` requires RangeFaultsAvoided, which `avoid range faults` establishes and `simplify` ends"
        ));
    }
}
