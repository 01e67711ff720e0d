//! The operations that may be either an instruction or a constant expression.
//!
//! An expression puts its operands in brackets, and gives each of them a type.

use super::Reader;
use super::cursor::{Token, error_at};
use crate::error::{Error, Result};
use crate::ir::{
    BinaryOp, CastOp, Flags, FloatPredicate, InstData, IntPredicate, Op, Type, TypeData, Value,
};
use smallvec::SmallVec;

impl Reader<'_> {
    /// Reads an operation, if the current word names one.
    pub(super) fn operation(&mut self) -> Result<Option<InstData>> {
        // What the word leaves open is filled in below.
        let mut op = match self.input.text {
            "getelementptr" => Op::Gep(Type::VOID),
            "icmp" => Op::IntCompare(IntPredicate::Eq),
            "fcmp" => Op::FloatCompare(FloatPredicate::False),
            "select" => Op::Select,
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::Shuffle,
            "fneg" => Op::Negate,
            "freeze" => Op::Freeze,
            "ptrtoaddr" => Op::Cast(CastOp::PtrToInt),
            word => match BinaryOp::from_keyword(word) {
                Some(op) => Op::Binary(op),
                None => match CastOp::from_keyword(word) {
                    Some(op) => Op::Cast(op),
                    None => return Ok(None),
                },
            },
        };
        self.input.next();
        let flags = self.flags()?;
        match &mut op {
            Op::IntCompare(predicate) => {
                *predicate = self.input.parse("a comparison", IntPredicate::from_keyword)?;
            }
            Op::FloatCompare(predicate) => {
                *predicate = self.input.parse("a comparison", FloatPredicate::from_keyword)?;
            }
            _ => {}
        }
        let bracketed = self.depth > 0;
        if bracketed {
            self.input.expect("(")?;
        }
        let data = self.operands_of(op)?;
        if bracketed {
            self.input.expect(")")?;
        }
        Ok(Some(InstData { flags, ..data }))
    }

    /// Reads fast-math flags, and steps over the promises that only make more results poison.
    pub(super) fn flags(&mut self) -> Result<Flags> {
        let mut flags = Flags::NONE;
        while self.input.token == Token::Word {
            match self.input.text {
                "nuw" | "nsw" | "nusw" | "exact" | "disjoint" | "nneg" | "samesign"
                | "inbounds" => {}
                "inrange" => drop(self.input.next()),
                word => match Flags::KEYWORDS.iter().find(|(keyword, _)| *keyword == word) {
                    Some(&(_, flag)) => flags = flags | flag,
                    None => break,
                },
            }
            self.input.skip()?;
        }
        Ok(flags)
    }

    fn operands_of(&mut self, op: Op) -> Result<InstData> {
        if let Op::Gep(_) = op {
            return self.element_pointer();
        }
        let start = self.input.start;
        let (first_type, first) = self.operand()?;
        let mut data = InstData::new(op, first_type, &[first]);
        let mut next = |reader: &mut Self, untyped: bool| {
            reader.input.expect(",")?;
            let ty = if untyped && reader.depth == 0 { first_type } else { reader.ty()? };
            data.args.push(reader.value(ty)?);
            Ok::<_, Error>(ty)
        };
        let ty = match op {
            Op::Binary(_) => next(self, true)?,
            Op::IntCompare(_) | Op::FloatCompare(_) => {
                next(self, true)?;
                self.module.types.with_scalar(first_type, Type::BOOL)
            }
            Op::Cast(_) => {
                self.input.expect("to")?;
                self.ty()?
            }
            Op::Select => next(self, false).and_then(|_| next(self, false))?,
            Op::ExtractElement => {
                next(self, false).map(|_| self.module.types.scalar(first_type))?
            }
            Op::InsertElement => {
                next(self, false).and_then(|_| next(self, false)).map(|_| first_type)?
            }
            Op::Shuffle => {
                next(self, false)?;
                let mask = next(self, false)?;
                let TypeData::Vector(element, _) = self.module.types[first_type] else {
                    return Err(error_at(start, "`shufflevector` needs vectors"));
                };
                self.module.types.with_scalar(mask, element)
            }
            _ => first_type,
        };
        Ok(InstData { ty, ..data })
    }

    fn element_pointer(&mut self) -> Result<InstData> {
        let stepped = self.ty()?;
        self.input.expect(",")?;
        let (ty, base) = self.operand()?;
        let mut args: SmallVec<[Value; 8]> = smallvec::smallvec![base];
        while self.input.more() {
            self.input.eat("inrange");
            let place = self.input.place();
            let (index_type, index) = self.operand()?;
            if self.module.types.is_vector(index_type) {
                return Err(Error::unsupported("vectors of pointers").at(place));
            }
            args.push(index);
        }
        Ok(InstData::new(Op::Gep(stepped), ty, &args))
    }
}
