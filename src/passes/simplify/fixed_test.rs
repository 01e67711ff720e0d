//! Counts the iterations of a loop by folding its test for one after another.

use crate::analysis::Cfg;
use crate::ir::{
    Block, Body, Builder, CastOp, Effect, Exit, Inst, ObjectKind, Op, Type, Value, Values,
};

/// The most values that a test on constants is followed through.
const TEST_SIZE: usize = 32;

/// A condition, and the value at which it ends a loop.
pub type Test = (Value, bool);

/// The test under which a block's two-way branch leads to another.
pub fn test_for(body: &Body, from: Block, to: Block) -> Option<Test> {
    let end = Some(&body[from].terminator).filter(|end| end.exit == Exit::Branch)?;
    Some((end.operand?, end.successors().position(|target| target == to)? == 0))
}

/// A test that comes from constants alone in every iteration. Specialization constants count.
pub struct FixedTest {
    test: Test,
    /// The header's parameters that it depends on, each with its first and its next value.
    counters: Vec<(Inst, [Value; 2])>,
}

impl FixedTest {
    pub fn new(body: &Body, cfg: &Cfg, header: Block, test: Test) -> Option<Self> {
        let (mut seen, mut work, mut counters) = (Vec::new(), vec![test.0], Vec::new());
        while let Some(value) = work.pop() {
            let Some(inst) = value.as_inst().filter(|inst| !seen.contains(inst)) else { continue };
            seen.push(inst);
            if seen.len() > TEST_SIZE {
                return None;
            } else if body[inst].op.effect() == Effect::Pure {
                work.extend(&body[inst].args);
            } else {
                let index = body[header].params.iter().position(|&param| param == inst)?;
                let edges = <[_; 2]>::try_from(cfg.incoming(header)).ok()?;
                let values = edges.map(|edge| body.edge(edge).args[index]);
                work.extend(values);
                counters.push((inst, values));
            }
        }
        Some(Self { test, counters })
    }

    /// The iteration in which the test ends the loop, if that is known and at most `most`.
    pub fn iterations(&self, b: &mut Builder<'_>, most: u64) -> Option<u64> {
        let mut known = Vec::new();
        for iteration in 1..=most {
            let value_of = |&(param, values): &(Inst, [Value; 2])| {
                Some((param, evaluate(b, &mut known, values[usize::from(iteration > 1)])?))
            };
            known = self.counters.iter().map(value_of).collect::<Option<_>>()?;
            let result = evaluate(b, &mut known, self.test.0)?;
            if b.bits(result)? == u64::from(self.test.1) {
                return Some(iteration);
            }
        }
        None
    }
}

/// Folds a value of a [`FixedTest`] to a constant, given those in `known`, and adds it to them.
fn evaluate(b: &mut Builder<'_>, known: &mut Vec<(Inst, Value)>, value: Value) -> Option<Value> {
    let Value::Inst(inst) = value else {
        return b.bits(value).filter(|_| !b.types().is_pointer(b.ty(value))).map(|_| value);
    };
    if let Some(&(_, constant)) = known.iter().find(|it| it.0 == inst) {
        return Some(constant);
    }
    let data = b.body[inst].clone();
    let args: Values =
        data.args.iter().map(|&arg| evaluate(b, known, arg)).collect::<Option<_>>()?;
    // A pointer into thread memory is followed as a number, which only comparisons may see.
    let constant = match data.op {
        Op::Object(object) => match b.module.objects[object].kind {
            ObjectKind::Private { .. } => b.int(Type::I64, u64::from(object.as_u32() + 1) << 32),
            _ => return None,
        },
        Op::Offset(stride) => {
            let index = b.sext(args[1], Type::I64);
            let bytes = b.mul(index, u64::from(stride));
            b.add(args[0], bytes)
        }
        Op::Cast(CastOp::PtrToInt) => return None,
        op => b.fold(op, data.ty, &args).filter(|&it| b.bits(it).is_some())?,
    };
    known.push((inst, constant));
    Some(constant)
}
