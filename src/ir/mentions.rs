//! Visits the ids by which one entry of a module's tables mentions others, so that a caller can
//! collect them or number them anew. It serves modules as they are read, before any pass.

use super::{
    Const, ConstData, Function, FunctionId, Global, GlobalId, Loc, Meta, Node, NodeData, Op, Type,
    TypeData, Value,
};

/// An id or a source location, in the place where it is kept.
pub enum Mention<'a> {
    Type(&'a mut Type),
    Const(&'a mut Const),
    Global(&'a mut GlobalId),
    Function(&'a mut FunctionId),
    Node(&'a mut Node),
    Loc(&'a mut Loc),
}

pub trait Mentions: Clone {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>));

    /// A copy, after `each` has seen or changed its mentions.
    fn visited(&self, mut each: impl FnMut(Mention<'_>)) -> Self {
        let mut copy = self.clone();
        copy.visit(&mut each);
        copy
    }
}

impl Mentions for TypeData {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        if let Self::Vector(part, _) | Self::Array(part, _) = self {
            each(Mention::Type(part));
        } else if let Self::Struct { fields, .. } = self {
            fields.iter_mut().map(Mention::Type).for_each(each);
        }
    }
}

/// Only these three of the operations that a reader makes hold an id.
impl Mentions for Op {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        if let Self::Alloca { ty, .. } | Self::Gep(ty) = self {
            each(Mention::Type(ty));
        } else if let Self::Call(callee) = self {
            each(Mention::Function(callee));
        }
    }
}

impl Mentions for Value {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        if let Self::Const(constant) = self {
            each(Mention::Const(constant));
        }
    }
}

impl Mentions for ConstData {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        match self {
            Self::Global(global) => each(Mention::Global(global)),
            Self::Function(function) => each(Mention::Function(function)),
            Self::Parts(parts) => parts.iter_mut().map(Mention::Const).for_each(each),
            Self::Expr(op, args) => {
                op.visit(each);
                args.iter_mut().map(Mention::Const).for_each(each);
            }
            Self::Bits(_) | Self::Big(_) | Self::Zero | Self::Undef => {}
        }
    }
}

impl Mentions for Global {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        each(Mention::Type(&mut self.ty));
        each(Mention::Loc(&mut self.loc));
        self.initial.iter_mut().map(Mention::Const).for_each(each);
    }
}

impl Mentions for Function {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        each(Mention::Type(&mut self.result));
        each(Mention::Loc(&mut self.loc));
        for param in &mut self.params {
            each(Mention::Type(&mut param.ty));
            param.by_value.iter_mut().map(Mention::Type).for_each(&mut *each);
        }
        let Some(body) = &mut self.body else { return };
        for data in body.insts.values_mut() {
            data.op.visit(each);
            each(Mention::Type(&mut data.ty));
            each(Mention::Loc(&mut data.loc));
            data.args.iter_mut().for_each(|arg| arg.visit(each));
        }
        for end in body.blocks.values_mut().map(|block| &mut block.terminator) {
            each(Mention::Loc(&mut end.loc));
            end.uses_mut().for_each(|value| value.visit(each));
        }
    }
}

impl Mentions for NodeData {
    fn visit(&mut self, each: &mut impl FnMut(Mention<'_>)) {
        each(Mention::Loc(&mut self.loc));
        for operand in &mut self.operands {
            match operand {
                Meta::Const(constant) => each(Mention::Const(constant)),
                Meta::Node(inner) => each(Mention::Node(inner)),
                Meta::Null | Meta::String(_) => {}
            }
        }
    }
}
