//! Small modules, each with one finding or with a shape that must be accepted.

use crate::interface::Kernel;
use hashbrown::HashMap;
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use spirv::{Op, Word};

/// What every module declares. `%tile` has 64 cells, `%own` 4, and `%sized` a specialized number.
const DECLARATIONS: &str = "
    Decorate %index BuiltIn LocalInvocationIndex; Decorate %groups BuiltIn WorkgroupId
    Decorate %bytes SpecId 16
    %void = TypeVoid; %signature = TypeFunction %void; %bool = TypeBool; %u32 = TypeInt 32 0
    %uvec3 = TypeVector %u32 3; %true = ConstantTrue %bool; %false = ConstantFalse %bool
    %0 = Constant %u32 0; %1 = Constant %u32 1; %2 = Constant %u32 2; %3 = Constant %u32 3
    %4 = Constant %u32 4; %21 = Constant %u32 21; %22 = Constant %u32 22; %63 = Constant %u32 63
    %64 = Constant %u32 64; %orders = Constant %u32 264; %undefined = Undef %u32
    %bytes = SpecConstant %u32 16; %cells = SpecConstantOp %u32 UDiv %bytes %4
    %few = TypeArray %u32 %4; %many = TypeArray %u32 %64; %some = TypeArray %u32 %cells
    %to_few = TypePointer Private %few; %own = Variable %to_few Private
    %to_many = TypePointer Workgroup %many; %tile = Variable %to_many Workgroup
    %to_some = TypePointer Workgroup %some; %sized = Variable %to_some Workgroup
    %private = TypePointer Private %u32; %shared = TypePointer Workgroup %u32
    %device = TypePointer StorageBuffer %u32; %buffer = Variable %device StorageBuffer
    %input = TypePointer Input %u32; %index = Variable %input Input
    %inputs = TypePointer Input %uvec3; %groups = Variable %inputs Input
    %main = Function %void 0 %signature; %entry = Label
    %tid = Load %u32 %index; %first = IEqual %bool %tid %0
    %ids = Load %uvec3 %groups; %group = CompositeExtract %u32 %ids 0
    %n = Load %u32 %buffer; %uniform = ULessThan %bool %group %n
    %slot = AccessChain %shared %tile %1
";
const BARRIER: &str = "ControlBarrier %2 %2 %orders";

/// Assembles instructions that are spelled as spirv-as has them, less `Op`, one to a line or parted
/// by semicolons.
fn assemble(text: &str) -> Vec<Word> {
    let opcodes = (0..6000).filter_map(Op::from_u32).map(|op| (format!("{op:?}"), op as Word));
    let mut numbers: HashMap<_, _> = opcodes.collect();
    let enumerants = [
        ("BuiltIn", 11),
        ("SpecId", 1),
        ("LocalInvocationIndex", 29),
        ("WorkgroupId", 26),
        ("Input", 1),
        ("Workgroup", 4),
        ("Private", 6),
        ("StorageBuffer", 12),
        ("Volatile", 1),
        ("Fragment", 4),
        ("GLCompute", 5),
        ("UMin", 38),
    ];
    numbers.extend(enumerants.map(|(name, number)| (name.to_owned(), number)));
    let (mut words, mut ids) = (vec![spirv::MAGIC_NUMBER, 0x1_0500, 0, 0, 0], 0);
    for line in text.split(['\n', ';']) {
        let mut tokens: Vec<_> = line.split_whitespace().collect();
        if let [result, "=", opcode, ..] = tokens[..] {
            let has_type =
                !opcode.starts_with("Type") && !["Label", "ExtInstImport"].contains(&opcode);
            tokens.drain(..2);
            tokens.insert(1 + usize::from(has_type), result);
        }
        let start = words.len();
        for token in &tokens {
            words.push(token.parse().unwrap_or_else(|_| {
                *numbers.entry_ref(*token).or_insert_with(|| {
                    assert!(token.starts_with('%'), "`{token}` is unknown");
                    ids += 1;
                    ids
                })
            }));
        }
        words.iter_mut().skip(start).take(1).for_each(|word| *word |= (tokens.len() as Word) << 16);
    }
    words[3] = ids + 1;
    words
}

/// The message for a function's body; empty if it passes.
fn verdict(kernel: Option<&Kernel>, body: &str) -> String {
    let model = if kernel.is_some() { "GLCompute" } else { "Fragment" };
    // The numbers spell "GLSL.std.450".
    let text = format!(
        "%glsl = ExtInstImport 1280527431 1685353262 808793134 0; EntryPoint {model} %main 0
        {DECLARATIONS}; {body}; Return; FunctionEnd"
    );
    let error = super::check(&assemble(&text), kernel).err();
    error.map(|error| error.message().to_owned()).unwrap_or_default()
}

#[track_caller]
fn accepts(body: &str) {
    assert_eq!(verdict(Some(&Kernel::default()), body), "");
}

#[track_caller]
fn rejects(body: &str, words: &str) {
    let message = verdict(Some(&Kernel::default()), body);
    assert!(message.contains(words), "`{message}`");
}

/// Runs `then` if `condition` holds. Its blocks are `%NAME` and `%NAME_end`.
fn when(name: &str, condition: &str, then: &str) -> String {
    let end = if then.ends_with("Return") || then.starts_with("Branch") {
        String::new()
    } else {
        format!("Branch %{name}_end")
    };
    format!(
        "SelectionMerge %{name}_end 0; BranchConditional {condition} %{name} %{name}_end
        %{name} = Label; {then}; {end}; %{name}_end = Label"
    )
}

/// A loop from the entry block, in which `%i` counts from 0 and `%j` goes up in threes. It turns
/// again while `test` holds.
fn counting(body: &str, test: &str) -> String {
    format!(
        "Branch %header; %header = Label
        %i = Phi %u32 %0 %entry %next %latch; %j = Phi %u32 %0 %entry %further %latch
        LoopMerge %after %latch 0; Branch %body; %body = Label
        %next = IAdd %u32 %i %1; %further = IAdd %u32 %j %3; {body}; Branch %latch
        %latch = Label; %again = {test}; BranchConditional %again %header %after; %after = Label"
    )
}

const SKIPS: &str = "may skip a barrier";

#[test]
fn a_barrier_may_depend_only_on_uniform_values() {
    accepts(&when("a", "%uniform", BARRIER));
    rejects(&when("a", "%first", BARRIER), "`OpControlBarrier");
    accepts(&when("a", "%first", "ControlBarrier %3 %3 %orders"));
    let depends_on =
        |value: &str| format!("{value}; %c = IEqual %bool %x %0; {}", when("a", "%c", BARRIER));
    accepts(&depends_on("%x = Load %u32 %slot"));
    rejects(&depends_on("%x = Load %u32 %slot Volatile"), SKIPS);
    rejects(&depends_on("%x = AtomicIAdd %u32 %slot %2 %0 %1"), SKIPS);
    let through_memory =
        |value| format!("%p = AccessChain %private %own %1; Store %p {value}; %x = Load %u32 %p");
    accepts(&depends_on(&through_memory("%group")));
    rejects(&depends_on(&through_memory("%tid")), SKIPS);
}

#[test]
fn invocations_meet_again_unless_they_return() {
    accepts(&format!("{}; {BARRIER}", when("a", "%first", "Store %buffer %1")));
    rejects(&format!("{}; {BARRIER}", when("a", "%first", "Return")), SKIPS);
    accepts(&format!("{}; {BARRIER}", when("a", "%uniform", "Return")));
}

#[test]
fn a_phi_tells_which_way_an_invocation_came() {
    let chosen = |phi: &str| {
        format!("{}; %c = Phi %bool {phi}; {}", when("a", "%first", ""), when("b", "%c", BARRIER))
    };
    rejects(&chosen("%true %a %false %entry"), SKIPS);
    accepts(&chosen("%uniform %a %uniform %entry"));
}

#[test]
fn a_barrier_in_a_loop_needs_all_invocations_in_each_turn() {
    let (uniform, divergent) = ("ULessThan %bool %next %n", "ULessThan %bool %next %tid");
    accepts(&counting(BARRIER, uniform));
    rejects(&counting(BARRIER, divergent), SKIPS);
    let (breaks, continues) =
        (when("a", "%first", "Branch %after"), when("a", "%first", "Branch %latch"));
    rejects(&counting(&format!("{BARRIER}; {breaks}"), uniform), SKIPS);
    accepts(&counting(&format!("{BARRIER}; {continues}"), uniform));
    rejects(&counting(&format!("{continues}; {BARRIER}"), uniform), SKIPS);
    accepts(&format!("{}; {BARRIER}", counting("", divergent)));
    let by_count = format!("%c = IEqual %bool %next %4; {}", when("a", "%c", BARRIER));
    rejects(&format!("{}; {by_count}", counting("", divergent)), SKIPS);
}

const STRAYS: &str = "neither proved";

#[test]
fn an_index_is_proved_from_its_definition() {
    let into_own = |index: &str| format!("{index}; %p = AccessChain %private %own %x");
    accepts(&into_own("%x = BitwiseAnd %u32 %n %3"));
    accepts(&into_own("%x = UMod %u32 %n %4"));
    accepts(&into_own("%x = ExtInst %u32 %glsl UMin %n %3"));
    accepts(&into_own("%c = ULessThan %bool %n %4; %x = Select %u32 %c %n %0"));
    rejects(&into_own("%x = ExtInst %u32 %glsl UMin %n %4"), "OpAccessChain");
    rejects(&into_own("%c = SLessThan %bool %n %4; %x = Select %u32 %c %n %0"), STRAYS);
    rejects(&into_own("%low = BitwiseAnd %u32 %n %3; %x = ISub %u32 %low %1"), STRAYS);
    rejects("%p = AccessChain %private %own %4", STRAYS);
    rejects("%x = VectorExtractDynamic %u32 %ids %n", STRAYS);
    rejects("%x = VectorInsertDynamic %uvec3 %ids %0 %3", STRAYS);
    accepts("%x = VectorInsertDynamic %uvec3 %ids %n %2");
}

#[test]
fn an_index_is_proved_from_the_branches_above_it() {
    let tested = |value: &str, length: &str| {
        let access = format!("%p = AccessChain %private %own {value}");
        format!("%c = ULessThan %bool {value} {length}; {}", when("a", "%c", &access))
    };
    accepts(&tested("%n", "%4"));
    rejects(&tested("%n", "%21"), STRAYS);
    rejects(&tested("%undefined", "%4"), STRAYS);
    rejects(&format!("{}; %q = AccessChain %private %own %n", tested("%n", "%4")), STRAYS);
}

#[test]
fn a_thread_index_is_bounded_by_the_kernel_s_limit() {
    let access = "%p = AccessChain %shared %tile %tid";
    let with_limit = |threads| {
        verdict(Some(&Kernel { max_threads: Some(threads), ..Kernel::default() }), access)
    };
    assert_eq!(with_limit(64), "");
    assert!(with_limit(65).contains(STRAYS));
    rejects(access, STRAYS);
}

#[test]
fn the_turns_of_a_loop_bound_its_counters() {
    // In turn 22, `%j` is 63.
    let access = "%p = AccessChain %shared %tile %j";
    accepts(&counting(access, "INotEqual %bool %next %22"));
    accepts(&counting(access, "SLessThan %bool %i %21"));
    rejects(&counting(access, "SLessThan %bool %i %22"), STRAYS);
    accepts(&counting(access, "INotEqual %bool %further %63"));
    rejects(&counting(access, "INotEqual %bool %further %64"), STRAYS);
    rejects(&counting(access, "ULessThan %bool %next %n"), STRAYS);
}

#[test]
fn a_specialized_array_needs_its_own_length() {
    let clamped = |cell: &str| {
        format!(
            "%length = UDiv %u32 %bytes {cell}; %last = ISub %u32 %length %1
            %x = ExtInst %u32 %glsl UMin %n %last; %p = AccessChain %shared %sized %x"
        )
    };
    accepts(&clamped("%4"));
    rejects(&clamped("%2"), STRAYS);
    accepts(&format!(
        "%c = ULessThan %bool %n %cells; {}",
        when("a", "%c", "%p = AccessChain %shared %sized %n")
    ));
    accepts("%p = AccessChain %shared %sized %0");
    rejects("%p = AccessChain %shared %sized %1", STRAYS);
}

#[test]
fn a_waiver_must_ask_for_a_length_that_holds_the_index() {
    let waived = |needed: &str| {
        format!(
            "%x = BitwiseAnd %u32 %n %21; %last = ISub %u32 %cells %1
            %clamped = ExtInst %u32 %glsl UMin %x %last; %fits = ULessThanEqual %bool {needed} %cells
            %y = Select %u32 %fits %x %clamped; %p = AccessChain %shared %sized %y"
        )
    };
    accepts(&waived("%22"));
    rejects(&waived("%21"), STRAYS);
    rejects(&waived("%n"), STRAYS);
}

#[test]
fn a_helper_needs_a_way_out_of_a_loop_on_an_atomic() {
    let atomic = "%found = AtomicCompareExchange %u32 %buffer %1 %0 %0 %1 %0";
    let waits = |body: &str| verdict(None, body).contains("helper invocation may wait");
    let spinning =
        |before: &str| counting(&format!("{before}; {atomic}"), "INotEqual %bool %found %0");
    let leaves = |condition: &str| {
        let test = "%helper = IsHelperInvocationEXT %bool; %late = UGreaterThanEqual %bool %i %64";
        format!("{test}; %c = LogicalAnd %bool {condition}; {}", when("a", "%c", "Branch %after"))
    };
    assert!(waits(&spinning("")));
    assert!(waits(&spinning(&leaves("%helper %first"))));
    assert_eq!(verdict(None, &spinning(&leaves("%helper %late"))), "");
    let at_once =
        format!("%helper = IsHelperInvocationEXT %bool; {}", when("a", "%helper", "Branch %after"));
    assert_eq!(verdict(None, &spinning(&at_once)), "");
    assert!(waits(&format!("{atomic}; {}", counting("", "ULessThan %bool %next %found"))));
    assert_eq!(verdict(None, &counting(atomic, "ULessThan %bool %next %n")), "");
    accepts(&spinning(""));
}

const UNORDERED: &str = "no barrier";
const WRITE: &str = "Store %slot %tid";
const READ: &str = "%x = Load %u32 %slot";

#[test]
fn a_write_and_a_read_need_a_barrier_between_them() {
    rejects(&format!("{WRITE}; {READ}"), "OpLoad");
    rejects(&format!("{READ}; {WRITE}"), "`OpStore");
    accepts(&format!("{WRITE}; {BARRIER}; {READ}"));
    accepts(&format!("{WRITE}; ControlBarrier %3 %3 %orders; {READ}"));
    rejects(&format!("{WRITE}; ControlBarrier %2 %2 %0; {READ}"), UNORDERED);
    rejects(&format!("{WRITE}; {}; {READ}", when("a", "%uniform", BARRIER)), UNORDERED);
    accepts(&format!("{WRITE}; %p = AccessChain %shared %sized %0; %x = Load %u32 %p"));
    accepts("%old = AtomicIAdd %u32 %slot %2 %0 %1; %x = AtomicLoad %u32 %slot %2 %0");
    rejects(&format!("%old = AtomicIAdd %u32 %slot %2 %0 %1; {READ}"), UNORDERED);
    let turns = |body: String| counting(&body, "ULessThan %bool %next %n");
    rejects(&turns(format!("{WRITE}; {BARRIER}; {READ}")), UNORDERED);
    accepts(&turns(format!("{WRITE}; {BARRIER}; {READ}; {BARRIER}")));
}

#[test]
fn a_path_that_flags_rule_out_has_no_conflict() {
    let flagged = |after_write: &str| {
        let (write, read) = (when("a", "%first", WRITE), when("b", "%flag", READ));
        format!("{write}; %flag = Phi %bool {after_write} %a %true %entry; {read}")
    };
    accepts(&flagged("%false"));
    rejects(&flagged("%true"), UNORDERED);
    let guarded = |between: &str| {
        [when("a", "%first", WRITE), when("b", "%first", between), when("c", "%first", READ)]
            .join(";")
    };
    accepts(&guarded("ControlBarrier %3 %3 %orders"));
    rejects(&guarded(""), UNORDERED);
}

/// The message for a translated kernel, once `plant` has changed or dropped its instructions.
fn planted(text: &str, subgroup_size: u32, plant: fn(&mut Instruction) -> bool) -> String {
    let mut options = crate::Options::default();
    options.target.subgroup_size = subgroup_size;
    let shader = crate::translate(text.as_bytes(), &options).unwrap();
    let mut module = rspirv::dr::load_words(&shader.words).unwrap();
    module.functions[0].blocks.iter_mut().for_each(|block| block.instructions.retain_mut(plant));
    let error = super::check(&module.assemble(), shader.reflection.kernel.as_ref()).err();
    error.map(|error| error.message().to_owned()).unwrap_or_default()
}

#[test]
fn faults_that_are_planted_in_a_translation_are_found() {
    let unclamped = |inst: &mut Instruction| {
        if let [_, Operand::LiteralExtInstInteger(function), ..] = &mut inst.operands[..] {
            *function = spirv::GlslStd450Op::UMax as Word;
        }
        true
    };
    let stray = include_str!("../../../tests/cases/pointers/stray-index.ll");
    for lanes in [8, 32, 64] {
        assert_eq!(planted(stray, lanes, |_| true), "");
        assert!(planted(stray, lanes, is_no_barrier).contains(UNORDERED));
        assert!(planted(stray, lanes, unclamped).contains(STRAYS));
    }
}

fn is_no_barrier(inst: &mut Instruction) -> bool {
    inst.class.opcode != Op::ControlBarrier
}

#[test]
fn a_waiver_for_the_wrong_threadgroups_is_found() {
    let text = include_str!("../../../tests/cases/pointers/waived-guards.ll");
    let for_large_groups = |inst: &mut Instruction| {
        if inst.class.opcode == Op::ULessThanEqual {
            inst.operands.swap(0, 1);
        }
        true
    };
    assert_eq!(planted(text, 32, |_| true), "");
    assert!(planted(text, 32, for_large_groups).contains(STRAYS));
}

#[test]
fn two_views_of_threadgroup_memory_conflict() {
    let text = include_str!("../../../tests/cases/passes/lay-out-threadgroup-memory.ll");
    assert_eq!(planted(text, 32, |_| true), "");
    assert!(planted(text, 32, is_no_barrier).contains(UNORDERED));
}
