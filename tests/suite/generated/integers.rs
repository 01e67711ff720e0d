//! Integer expressions of mixed widths, and the indices that range analysis has to bound.

use super::program::{Writer, op};
use super::types::Ty;

const WIDTHS: [u32; 10] = [1, 8, 8, 16, 24, 32, 32, 48, 64, 64];

impl Writer {
    /// A number that folding rules tend to single out.
    fn notable(&mut self, bits: u32) -> String {
        let power = 1_i64 << self.dice.u32(..bits);
        let numbers =
            [0, 1, -1, 2, power, power.wrapping_sub(1), power.wrapping_neg(), self.dice.i64(..)];
        (self.pick(numbers).unwrap() << (64 - bits) >> (64 - bits)).to_string()
    }

    /// An integer that is never poison.
    pub fn expression(&mut self, bits: u32, depth: u32) -> String {
        if depth == 0 {
            return if self.dice.u8(..3) == 0 {
                self.notable(bits)
            } else {
                self.value(&Ty::Int(bits))
            };
        }
        let (kind, other) = (self.dice.u8(..12), self.pick(WIDTHS).unwrap());
        let inner = if kind < 4 { other } else { bits };
        let a = self.expression(inner, depth - 1);
        let b = match self.dice.u8(..8) {
            0 => a.clone(),
            1..4 => self.notable(inner),
            _ => self.expression(inner, depth / 2),
        };
        let predicates = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
        let predicate = self.pick(predicates).unwrap();
        match kind {
            0..3 => self.resize(&a, other, bits),
            3 => {
                let holds = op!(self, "icmp {predicate} i{other} {a}, {b}");
                self.resize(&holds, 1, bits)
            }
            4 => {
                let (holds, c) =
                    (op!(self, "icmp {predicate} i{bits} {a}, {b}"), self.notable(bits));
                op!(self, "select i1 {holds}, i{bits} {a}, i{bits} {}", self.pick([b, c]).unwrap())
            }
            5 | 6 if bits > 1 => {
                let count = op!(self, "urem i{bits} {b}, {bits}");
                op!(self, "{} i{bits} {a}, {count}", self.pick(["shl", "lshr", "ashr"]).unwrap())
            }
            7 if bits > 1 => {
                // Neither 0 nor -1, which are all that a division can fail on.
                let next = op!(self, "add i{bits} {b}, 1");
                let unsafe_divisor = op!(self, "icmp ult i{bits} {next}, 2");
                let divisor = op!(self, "select i1 {unsafe_divisor}, i{bits} 4, i{bits} {b}");
                op!(
                    self,
                    "{} i{bits} {a}, {divisor}",
                    self.pick(["udiv", "sdiv", "urem", "srem"]).unwrap()
                )
            }
            _ => {
                let kind = self.pick(["add", "sub", "mul", "and", "or", "xor"]).unwrap();
                let (a, b) = if self.dice.u8(..4) == 0 { (b, a) } else { (a, b) };
                op!(self, "{kind} i{bits} {a}, {b}")
            }
        }
    }

    pub fn arithmetic(&mut self) -> Option<()> {
        let bits = self.pick(WIDTHS)?;
        let value = self.expression(bits, 4);
        self.absorb(&Ty::Int(bits), &value);
        self.scope.values.push((Ty::Int(bits), value));
        Some(())
    }

    /// An integer from 0 to 3.
    pub fn index(&mut self, bits: u32) -> String {
        let inner = self.pick([8, 16, 32, 64]).unwrap();
        let any = self.expression(inner, 1);
        let low = |this: &mut Self, mask| op!(this, "and i{inner} {any}, {mask}");
        let index = match self.dice.u8(..10) {
            0 => op!(self, "urem i{inner} {any}, {}", self.dice.u8(1..5)),
            1 => op!(self, "lshr i{inner} {any}, {}", inner - 2),
            2 => op!(self, "sub i{inner} 3, {}", low(self, 3)),
            3 => op!(
                self,
                "{} i{inner} {}, 1",
                self.pick(["or", "xor", "add"]).unwrap(),
                low(self, 2)
            ),
            4 => op!(self, "{} i{inner} {}, 1", self.pick(["shl", "xor"]).unwrap(), low(self, 1)),
            5 => op!(self, "udiv i{inner} {}, 3", low(self, 11)),
            6 => {
                let top = op!(self, "ashr i{inner} {any}, {}", inner - 2);
                op!(self, "add i{inner} {top}, 2")
            }
            7 => {
                let below = op!(self, "icmp ult i{inner} {any}, 3");
                op!(self, "select i1 {below}, i{inner} {any}, i{inner} 3")
            }
            8 => {
                let pair = op!(self, "trunc i{inner} {any} to i2");
                op!(self, "zext i2 {pair} to i{inner}")
            }
            _ => low(self, 3),
        };
        self.resize(&index, inner, bits)
    }
}
