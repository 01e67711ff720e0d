//! The statements that take a pointer through something that is no pointer, and back.

use super::program::{Pointer, Writer, act, op};
use super::types::Ty;

impl Writer {
    pub fn through_integer(&mut self, ty: &Ty) -> Option<Pointer> {
        let (base, stride) = (self.pointer(|_| true)?, self.unit(ty).stride());
        let mut moved = base.moved(stride, 0, 1)?;
        let (mut address, bit) = (op!(self, "ptrtoint {} to i64", base.typed()), self.small(2));
        let bit = self.resize(&bit, 32, 64);
        let bytes = op!(self, "mul i64 {bit}, {stride}");
        address = op!(self, "add i64 {address}, {bytes}");
        match self.dice.u8(..4) {
            0 => {
                address = op!(self, "and i64 {address}, -8");
                moved.range = (moved.range.0 & !7, moved.range.1 & !7);
                moved.align = moved.align.max(8);
            }
            1 => {
                let halves = op!(self, "bitcast i64 {address} to <2 x i32>");
                let halves = op!(self, "freeze <2 x i32> {halves}");
                address = op!(self, "bitcast <2 x i32> {halves} to i64");
            }
            _ => {}
        }
        Some(Pointer { name: op!(self, "inttoptr i64 {address} to {}", base.ty()), ..moved })
    }

    /// Stores two pointers in thread or threadgroup memory, and loads one of them.
    pub fn through_memory(&mut self) -> Option<Pointer> {
        let ((a, b), space) = (self.pair()?, self.pick([0, 0, 3])?);
        let (mut slots, ty) = (self.fresh("%slots"), a.ty());
        if space == 0 {
            self.allocas += &format!("  {slots} = alloca [2 x {ty}], align 8\n");
        } else {
            let global = self.fresh(&format!("@{}.slots", self.name));
            self.globals +=
                &format!("{global} = internal addrspace(3) global [8 x {ty}] undef, align 8\n");
            slots = op!(self, "getelementptr [2 x {ty}], ptr addrspace(3) {global}, i32 %id");
        }
        let chosen = if self.dice.bool() { self.small(2) } else { "1".to_owned() };
        let [first, second, chosen] = ["0", "1", &chosen].map(|index| {
            let slot = op!(self, "getelementptr {ty}, ptr addrspace({space}) {slots}, i32 {index}");
            format!("ptr addrspace({space}) {slot}, align 8")
        });
        act!(self, "store {}, {first}\n  store {}, {second}", a.typed(), b.typed());
        match self.pick(["i64", "<2 x i32>", "<8 x i8>", "[2 x float]", "memcpy", "", "", ""])? {
            "" => {}
            "memcpy" => {
                let [to, from] = [&second, &first].map(|slot| slot.trim_end_matches(", align 8"));
                act!(
                    self,
                    "call void @llvm.memcpy.p{space}.p{space}.i32({to}, {from}, i32 8, i1 false)"
                );
            }
            bits => {
                let moved = op!(self, "load {bits}, {first}");
                act!(self, "store {bits} {moved}, {second}");
            }
        }
        Some(a.either(&b, op!(self, "load {ty}, {chosen}")))
    }

    /// Calls a helper that takes a struct of two pointers by value, reads through one, and returns
    /// the other or overwrites its copy.
    pub fn through_call(&mut self, ty: &Ty) -> Option<Pointer> {
        let ((a, b), lane) = (self.pair()?, ty.lane());
        if !a.holds(lane.bytes()) {
            return None;
        }
        let (helper, slot) = (self.fresh(&format!("@{}.helper", self.name)), self.fresh("%both"));
        let (pointer, bits, align) = (a.ty(), lane.bytes() * 8, a.align.min(lane.align()));
        let both = format!("{{ {pointer}, {pointer} }}");
        self.globals += &format!(
            "define internal {pointer} {helper}(ptr byval({both}) %both) {{
  %pair = load {both}, ptr %both, align 8
  %first = extractvalue {both} %pair, 0
  %read = load i{bits}, {pointer} %first, align {align}
  %negative = icmp slt i{bits} %read, 0
  br i1 %negative, label %early, label %late
early:
  store {pointer} null, ptr %both, align 8
  ret {pointer} %first
late:
  %second = extractvalue {both} %pair, 1
  ret {pointer} %second
}}\n"
        );
        self.allocas += &format!("  {slot} = alloca {both}, align 8\n");
        let pair = op!(self, "insertvalue {both} undef, {}, 0", a.typed());
        let pair = op!(self, "insertvalue {both} {pair}, {}, 1", b.typed());
        act!(self, "store {both} {pair}, ptr {slot}, align 8");
        let result = a.either(&b, op!(self, "call {pointer} {helper}(ptr byval({both}) {slot})"));
        let name = op!(self, "load {pointer}, ptr {slot}, align 8");
        self.scope.pointers.push(Pointer { name, ..a });
        Some(result)
    }

    /// Reads through a pointer unless it is null, and then replaces null by another.
    pub fn through_null(&mut self, ty: &Ty) -> Option<Pointer> {
        let base = self.place(ty, false)?;
        let (other, condition) = (self.pointer(|it| it.space == base.space)?, self.condition());
        let name = op!(self, "select i1 {condition}, {}, {} null", base.typed(), base.ty());
        let maybe = Pointer { name, ..base };
        let null = op!(self, "icmp eq {}, null", maybe.typed());
        let (before, scope, used) = (self.label.clone(), self.scope.clone(), self.fresh("used"));
        act!(self, "br i1 {null}, label %{used}.end, label %{used}");
        self.start(&used);
        self.load(ty, &maybe);
        act!(self, "br label %{used}.end");
        self.start(&format!("{used}.end"));
        let hash = std::mem::replace(&mut self.scope, scope).hash;
        self.scope.hash = op!(self, "phi i32 [{}, %{before}], [{hash}, %{used}]", self.scope.hash);
        let name =
            op!(self, "phi {} [{}, %{before}], [{}, %{used}]", maybe.ty(), other.name, maybe.name);
        Some(maybe.either(&other, name))
    }
}
